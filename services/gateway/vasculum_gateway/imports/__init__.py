"""Batch imports. A request stages a source (`planning`); a job then stores its rows and images (`job`)."""
