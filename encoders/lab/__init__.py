"""What can be asked of a table under a recipe. The dashboard, the command line and Python all come here."""
