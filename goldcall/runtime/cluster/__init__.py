"""What a build needs to lend work to Dask workers. Only a build that asks for one imports it."""
