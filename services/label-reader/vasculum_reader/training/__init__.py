"""Training of the label tagger and its confidence model."""
