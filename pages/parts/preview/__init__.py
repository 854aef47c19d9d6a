"""The Preview page's parts."""
