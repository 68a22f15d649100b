"""Outside services, stood in for over HTTP on loopback."""
