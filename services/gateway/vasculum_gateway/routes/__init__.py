"""The public API: each module's `router` is served."""
