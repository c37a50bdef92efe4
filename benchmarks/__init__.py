"""Time the product against DSH itself and a plain Node plugin, as ratios in one run."""
