"""A factor's levels: lists, stepped ranges, doublings, named levels and file patterns."""
