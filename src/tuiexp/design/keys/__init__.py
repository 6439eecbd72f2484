"""The keys of a design. Each is declared once, and `catalogue` lists the declarations."""
