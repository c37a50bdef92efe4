"""What the tests share, apart from the real-host rig."""
