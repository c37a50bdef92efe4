"""The files of a DSH home, ours included. Everything here blocks on the disk."""
