"""Erasing the uploads and temp output that nothing uses any more."""
