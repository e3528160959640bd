"""The group of commands, and how their errors end."""

import atexit
import gc
import os
from typing import Any

import click

from ssl_mcs import __version__
from ssl_mcs.cli.console import INTERRUPTED, keep_legible, notify
from ssl_mcs.errors import InputError

# The exit codes. click also gives 2 for a mistake.
FAILED = 1
MISTAKE = 2


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, click would take a mark such as ? or * for a pattern of files, quoted or not.
        return super().main(*arguments, windows_expand_args=False, **options)

    def invoke(self, ctx: click.Context) -> Any:
        keep_legible()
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


class UserPath(click.Path):
    """A path in which ~ is the home folder, even where the shell leaves it as it is."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


def _what_is_kept(ctx: click.Context) -> str:
    """Only a run stores its work as it goes."""
    return " Finished work is kept." if ctx.invoked_subcommand == "run" else ""


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ssl-mcs")
def main() -> None:
    """Semi-supervised multiple classifier systems: replicate, compare, or label your own table."""
