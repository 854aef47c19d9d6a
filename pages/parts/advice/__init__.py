"""The Advice page's parts."""
