"""Reading CSV that a person or a spreadsheet saved."""
