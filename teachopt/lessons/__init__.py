"""What goes in: validated once, and immutable."""
