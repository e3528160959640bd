"""The commands for a user's own table."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ssl_mcs.cli.base import main, notify
from ssl_mcs.errors import InputError, unknown

if TYPE_CHECKING:
    from ssl_mcs.tables.options import Source

_FILE = click.Path(dir_okay=False, path_type=Path)
_TABLE_OPTIONS = [
    click.argument("table", type=_FILE),
    click.option("--target", required=True, metavar="COLUMN", help="The column of labels."),
    click.option("-o", "--output", required=True, type=_FILE, help="The file to write."),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="NAME=KIND",
        help="Give a column's kind: numeric, categorical, boolean, date, date-dmy, date-mdy "
        "or text.",
    ),
    click.option("--blank", multiple=True, metavar="MARK", help="A label that means blank."),
    click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if ambiguous."
    ),
    click.option("--encoding", help="A text file's encoding, if not Unicode or Windows-1252."),
    click.option(
        "--delimiter", metavar="MARK", help="What sets cells apart: a character, tab or space."
    ),
    click.option(
        "--no-header",
        "header",
        flag_value=False,
        default=True,
        help="The first row is data. Columns are named 1, 2 and so on.",
    ),
    click.option(
        "--text-model",
        metavar="NAME",
        help="A sentence model for text: a Hugging Face name or a folder.",
    ),
    click.option("--sheet", help="A workbook's sheet, if several have the target."),
]


def _reads_a_table(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_TABLE_OPTIONS):
        command = option(command)
    return command


def _source(columns: tuple[str, ...], **options: Any) -> "Source":
    from typing import get_args

    from ssl_mcs.tables.options import Kind, Source

    kinds = {name: kind for name, _, kind in (entry.rpartition("=") for entry in columns)}
    for kind in kinds.values():
        if kind not in get_args(Kind):
            raise InputError(f"--column takes NAME=KIND: {unknown('kind', kind, get_args(Kind))}")
    return Source.model_validate({"columns": kinds, **options})


@main.command()
@_reads_a_table
@click.option("--method", default="auto", show_default=True, help="A method from `ssl-mcs list`.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@click.option("--force", is_flag=True, help="Replace the output if it exists.")
def label(table: Path, output: Path, method: str, seed: int, force: bool, **options: Any) -> None:
    """Fill the blank labels of a CSV, TSV, xlsx or Parquet TABLE."""
    from ssl_mcs.labelling.account import describe
    from ssl_mcs.labelling.labeller import label_table

    click.echo(
        "\n".join(describe(label_table(table, _source(**options), output, method, seed, force)))
    )
    notify(f"Wrote {output}")


@main.command()
@_reads_a_table
def init(table: Path, output: Path, **options: Any) -> None:
    """Write a commented config that compares methods on TABLE."""
    from ssl_mcs.labelling.starter import write_starter

    click.echo("\n".join(write_starter(table, _source(**options), output)))
    notify(f"Wrote {output}. Next: ssl-mcs run {output}")
