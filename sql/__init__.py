"""The views of the published database, one to a file."""
