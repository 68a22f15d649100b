"""Great Expectations suites, one to a table."""
