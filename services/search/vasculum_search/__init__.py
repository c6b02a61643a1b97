"""The vector index and what is computed from it."""
