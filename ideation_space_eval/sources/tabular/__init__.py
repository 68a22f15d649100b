"""What every reader of users' tables shares, from bytes to typed columns. Start at `files.py`."""
