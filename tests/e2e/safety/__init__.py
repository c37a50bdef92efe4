"""Kills, faults, races and other versions, on the real DSH."""
