"""Train and score candidates on shared splits: `Dataset + Settings -> Comparison`."""
