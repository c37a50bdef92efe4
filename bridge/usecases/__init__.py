"""What the front ends call."""
