"""The things measured: built-ins, functions and commands, behind one interface."""
