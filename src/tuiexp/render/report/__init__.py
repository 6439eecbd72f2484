"""The write-up of one or several runs, as Markdown or HTML."""
