"""The public API: keys, catalogue, images and jobs."""
