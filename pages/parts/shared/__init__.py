"""What many pages use: the frame, widgets, menus, safe text and waiting."""
