"""Scores readings against transcribed truth."""
