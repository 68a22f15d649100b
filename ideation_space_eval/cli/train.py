def train() -> None:
    """Placeholder."""
