"""What can be learnt from all the vectors of a collection."""
