"""What the pages share: the workspace, runs and widgets."""
