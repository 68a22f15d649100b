"""The folder that holds a configuration, its cached artifacts and its published database."""
