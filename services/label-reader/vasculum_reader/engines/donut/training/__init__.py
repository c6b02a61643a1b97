"""Trains Donut on transcribed sheets, on their labels, and on rendered labels."""
