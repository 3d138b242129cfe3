"""A wide table of choices: a row for each state, and columns such as `price.bus`."""
