def position() -> None:
    """Placeholder."""
