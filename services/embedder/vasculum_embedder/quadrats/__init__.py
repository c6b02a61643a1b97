"""The features of a plot photo's tiles, after Espitalier (2025)."""
