"""Several species in one plot photo, from the features of its tiles."""
