"""What a column's name and values say about its role, its order, and whether it gives the target away."""
