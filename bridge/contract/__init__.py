"""What callers send and get back. Field names are camelCase on the wire."""
