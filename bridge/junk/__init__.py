"""The classes of junk, one to a file."""
