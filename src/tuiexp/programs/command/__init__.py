"""Commands as programs: their templates, running and timing them, and reading their output."""
