"""Ranks the corpus for each query."""
