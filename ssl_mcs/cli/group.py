"""The group of commands, and how their errors end."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from ssl_mcs import __version__
from ssl_mcs.errors import InputError

FAILED, MISTAKE, INTERRUPTED = 1, 2, 130


def notify(message: str) -> None:
    """Print a message, apart from the results."""
    click.echo(message, err=True)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # not every terminal has Δ
        # Collecting among the libraries' many objects slows both their import and our exit.
        gc.set_threshold(10_000)
        atexit.register(gc.freeze)
        try:
            return super().invoke(ctx)
        except InputError as error:
            notify(f"Error: {error}")
            ctx.exit(MISTAKE)
        except BrokenPipeError:
            raise
        except (OSError, MemoryError) as error:
            notify(f"Error: {str(error) or 'out of memory'}. Finished work is kept.")
            ctx.exit(FAILED)
        except KeyboardInterrupt:
            notify("\nInterrupted. Finished work is kept.")
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ssl-mcs")
def main() -> None:
    """Semi-supervised multiple classifier systems: replicate, compare, or label your own table."""
