"""The format of a session's log: reading it, and writing it."""
