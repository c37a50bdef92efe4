"""DSH's stores, and DSH itself."""
