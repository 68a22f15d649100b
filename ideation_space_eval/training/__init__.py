"""Fits the weights that ship in `weights/`, or a user's own."""
