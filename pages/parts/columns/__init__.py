"""The Columns page's parts."""
