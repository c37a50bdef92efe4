"""What a query means, and where it matches a text."""
