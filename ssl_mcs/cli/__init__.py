"""The command line. Each command imports what it needs only when it runs, so help is instant."""

from ssl_mcs.cli import experiments, tables
from ssl_mcs.cli.base import main

__all__ = ["experiments", "main", "tables"]
