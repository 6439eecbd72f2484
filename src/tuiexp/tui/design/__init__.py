"""The design form. Only screen.py, sheet.py and the dialogs beside them hold widgets."""
