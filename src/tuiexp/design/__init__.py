"""The experiment-design template as typed values, and its TOML form."""
