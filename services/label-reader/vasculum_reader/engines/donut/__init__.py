"""Donut (Kim et al. 2022): an encoder and a decoder that turn a picture straight into tagged fields."""
