"""Delete DeepSeek Harness sessions completely, and touch nothing else."""
