"""What runs the tasks: this process, local workers, or a Dask cluster."""
