"""What Python callers get: the functions, their results, and the scikit-learn classes."""
