"""The functions that choose their work by the kind of instance."""
