"""The `encoder-lab` command."""
