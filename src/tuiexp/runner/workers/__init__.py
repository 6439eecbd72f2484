"""Running tasks in supervised processes, so that a crash costs only its own trial."""
