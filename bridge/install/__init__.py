"""Putting the plugin into a DSH profile."""
