"""From a paper's text to its whole-text and facet vectors."""
