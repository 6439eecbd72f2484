"""The tables, plots and words that several views' answers are made of."""
