"""Making a run folder from trials that another tool measured."""
