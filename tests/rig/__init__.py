"""A real DSH on a temporary home, a scripted model, a browser and generated homes."""
