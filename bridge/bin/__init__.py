"""The bin: its entries on disk, their old places, and when they expire."""
