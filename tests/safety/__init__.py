"""Kills, faults and other systems, with DSH stopped."""
