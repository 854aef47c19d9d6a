"""Words, charts, reports and downloads, shared by the dashboard, the command line and Python."""
