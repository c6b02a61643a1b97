"""Sheet to text to Darwin Core record."""
