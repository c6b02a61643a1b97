"""Training an encoder on a collection's own sheets. It needs the `train` extra."""
