"""Review and its supervision: selections, history and undo, batches, samples, and work on many specimens."""
