"""Runs a Donut checkpoint. Imports nothing else of Vasculum, because Triton gets a copy of this folder."""
