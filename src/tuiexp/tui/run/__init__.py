"""The live screen, which only reads a run's folder."""
