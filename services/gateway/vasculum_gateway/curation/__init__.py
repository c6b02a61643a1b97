"""A curator's questions: identification, mislabels, duplicates and the map."""
