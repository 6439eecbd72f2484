"""The built-in programs, a folder each."""
