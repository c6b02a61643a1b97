"""The vector index: one for each space, in embedded Qdrant or on a Qdrant server."""
