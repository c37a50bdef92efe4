"""Our own small files."""
