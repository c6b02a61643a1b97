"""One module per command. Each imports its libraries inside the command, so that `--help` stays quick."""
