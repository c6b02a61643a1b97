"""Image to vector and plant mask."""
