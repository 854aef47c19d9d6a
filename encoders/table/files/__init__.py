"""From a file's bytes, or a data frame, to named columns of cells."""
