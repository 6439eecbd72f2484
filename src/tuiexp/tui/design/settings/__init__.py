"""The form's optional fields, a module for each section: where each is kept, and its help."""
