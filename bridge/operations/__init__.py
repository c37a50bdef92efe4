"""What can be done, one operation to a file."""
