"""The SQL database that, with the images, is the truth about every specimen."""
