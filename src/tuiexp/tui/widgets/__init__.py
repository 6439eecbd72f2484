"""What the Run and Analysis screens share: plots, tables and work off the interface's thread."""
