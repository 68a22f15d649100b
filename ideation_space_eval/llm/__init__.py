"""Every paid call: `ask` makes it, `client` books it, `connection` sends it, `ledger` keeps its reply."""
