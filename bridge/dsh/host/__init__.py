"""DSH as the rest of the code sees it, whether it is running or stopped."""
