"""What a run's running summaries say, at a cost that doesn't grow with its trials."""
