"""The matching bound: every concept needs a witness of its own."""
