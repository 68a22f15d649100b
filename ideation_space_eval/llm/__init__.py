"""Every paid call: `ask` makes questions, `client` buys replies under the cap, `ledger` keeps them."""
