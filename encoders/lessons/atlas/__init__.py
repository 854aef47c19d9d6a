"""The atlas: which encoders win on twenty real tables. `python -m benchmarks.atlas` makes its two CSV files."""
