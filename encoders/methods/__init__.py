"""The catalogue. Each encoder turns one column's training rows into a codebook."""
