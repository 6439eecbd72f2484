"""Git revisions as the levels of a factor. `reading` resolves them, and `git` asks git."""
