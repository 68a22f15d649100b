"""The benchmark and its runs, in the formats that other tools read."""
