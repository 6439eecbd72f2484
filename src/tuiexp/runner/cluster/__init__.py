"""Running trials on a Dask cluster. The runner stays the only writer of the folder."""
