"""From files and services to declared tables."""
