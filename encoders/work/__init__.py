"""What the dashboard, the command line and Python all call: a recipe, a table, and what is made of them."""
