"""The shapes of the gateway's requests and replies, shared with the Python client."""
