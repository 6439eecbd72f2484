"""A race without a design file, for `tuiexp race`, `tuiexp bisect` and `tuiexp.race`."""
