"""What makes a log provable: seals, the hash chain, signatures and the keys behind them."""
