"""The `vasculum` command."""
