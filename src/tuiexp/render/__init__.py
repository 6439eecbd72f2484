"""Tables, plots and sentences as text, figures and reports."""
