"""New rows, read through the training table's schema and checked against it."""
