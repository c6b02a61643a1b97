"""Code that derives a value from the words that state it."""
