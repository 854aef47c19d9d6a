"""A model to take away: it reads new rows, predicts, and is saved as a file."""
