"""What the home's logs hold, kept in a derived index that can always be thrown away."""
