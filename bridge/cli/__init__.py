"""The `dsh-sessions` command."""
