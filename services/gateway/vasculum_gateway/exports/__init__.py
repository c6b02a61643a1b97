"""Exports. `selection` decides what leaves; each other module writes it in one family of formats."""
