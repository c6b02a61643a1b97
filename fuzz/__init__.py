"""Bad input for the project's parsers and for the gateway. `python -m fuzz --help` says how to run it."""
