"""Arrays, labels, limits, errors and files. Nothing here knows of teaching."""
