"""Questions about all the concept classes on a few points."""
