"""Plant names: how they are written, and the checklist that knows them."""
