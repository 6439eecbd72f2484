"""Finding the trials in a table: what each column holds, and how each trial ended."""
