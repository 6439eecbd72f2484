"""Testing a design's hypotheses on its estimates."""
