"""From bytes to a tagged dataset: read cells, type columns, suggest tags, build codes."""
