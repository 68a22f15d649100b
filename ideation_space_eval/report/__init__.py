"""The report: one HTML file, made from the published database, that opens offline."""
