"""What outlives a click: each tab's visit, each table's workspace, and their way to the workers and the disk."""
