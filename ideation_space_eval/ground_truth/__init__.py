"""From references and reviews to relevance labels."""
