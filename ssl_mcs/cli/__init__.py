"""The command line. Each command imports what it needs only when it runs, so help is instant."""

from ssl_mcs.cli import experiment_commands, table_commands
from ssl_mcs.cli.group import main

__all__ = ["experiment_commands", "main", "table_commands"]
