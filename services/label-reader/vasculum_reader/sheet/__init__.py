"""Pixels to a `Page`: where the labels are, which way up, and what is written on them."""
