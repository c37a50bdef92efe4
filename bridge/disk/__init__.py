"""Files and locks, and what differs between systems."""
