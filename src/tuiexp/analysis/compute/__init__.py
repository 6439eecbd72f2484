"""What several views work out from the trials. Each view starts from `selection`."""
