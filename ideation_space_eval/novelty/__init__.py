"""Scores how new an idea is."""
