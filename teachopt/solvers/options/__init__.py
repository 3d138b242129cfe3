"""What the options of each solver mean. Nothing here solves."""
