from dataclasses import dataclass


@dataclass
class Heads:
    trained_on: str


def choose_heads(settings, encoder):
    return None
