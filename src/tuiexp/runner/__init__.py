"""Rounds, workers, stopping and control: everything that fills a run folder."""
