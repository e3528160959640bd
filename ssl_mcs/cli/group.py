"""The group of commands, and how their errors end."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from ssl_mcs import __version__
from ssl_mcs.errors import InputError

# The exit codes. click also gives 2 for a mistake, and a shell 130 for Ctrl-C.
FAILED = 1
MISTAKE = 2
INTERRUPTED = 130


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
            notify(f"Error: {str(error) or 'out of memory'}.{_what_is_kept(ctx)}")
            ctx.exit(FAILED)
        except KeyboardInterrupt:
            notify(f"\nInterrupted.{_what_is_kept(ctx)}")
            ctx.exit(INTERRUPTED)


def _what_is_kept(ctx: click.Context) -> str:
    """Only a run stores its work as it goes."""
    return " Finished work is kept." if ctx.invoked_subcommand == "run" else ""


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ssl-mcs")
def main() -> None:
    """Semi-supervised multiple classifier systems: replicate, compare, or label your own table."""
