"""What comes out: immutable, printable, and ready for JSON."""
