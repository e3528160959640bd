"""The commands for a user's own table."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ssl_mcs import progress
from ssl_mcs.cli.console import interruptible, notify, show
from ssl_mcs.cli.group import UserPath, main
from ssl_mcs.errors import InputError, counted, listing, unknown

_FILE = UserPath(dir_okay=False, path_type=Path)


def _only_one(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> str:
    """Refuse an option that is given twice. click would keep the last in silence."""
    if len(set(values)) > 1:
        raise click.BadParameter(f"one column is labelled at a time, not {listing(values)}.")
    return values[0]


_TABLE_OPTIONS = [
    click.argument("table", type=_FILE),
    click.option(
        "--target",
        required=True,
        multiple=True,
        callback=_only_one,
        metavar="COLUMN",
        help="The column of labels.",
    ),
    click.option("-o", "--output", required=True, type=_FILE, help="The file to write."),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="NAME=KIND",
        help="Give a column's kind: numeric, categorical, boolean, date, date-dmy, date-mdy, "
        "text or vector.",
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


_SEED = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
_FIND = click.option(
    "--find",
    metavar="CLASS",
    help="Screen for a class: ask about its likeliest rows, and bound the share that is found.",
)
_LEARN_FROM = click.option(
    "--learn-from",
    type=_FILE,
    multiple=True,
    metavar="TABLE",
    help="Use an earlier table's labels too. Give it once for each table.",
)


def _kinds(columns: tuple[str, ...]) -> dict[str, str]:
    from typing import get_args

    from ssl_mcs.tables.options import Kind

    kinds = {}
    for entry in columns:
        name, _, kind = entry.rpartition("=")
        kinds[name] = kind
        if kind not in get_args(Kind):
            raise InputError(f"--column takes NAME=KIND: {unknown('kind', kind, get_args(Kind))}")
    return kinds


@main.command()
@_reads_a_table
@click.option("--method", default="auto", show_default=True, help="A method from `ssl-mcs list`.")
@_SEED
@click.option("--force", is_flag=True, help="Replace the output if it exists.")
@click.option(
    "--ask",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Leave N rows blank for you to fill: those that teach the most and, without --audit, a "
    "quarter at random. The table then needs no labels yet.",
)
@click.option(
    "--audit",
    type=click.IntRange(0),
    metavar="N",
    help="Leave N random rows blank for you to fill. Their answers measure the accuracy.",
)
@click.option(
    "--precision",
    type=float,
    metavar="P",
    help="Fill only rows that are sure enough for a share P, such as 0.95, to be right.",
)
@_FIND
@_LEARN_FROM
@click.option("--json", "summary", type=_FILE, help="Also write the figures to this file.")
@click.option("--report", type=_FILE, metavar="FILE.html", help="Also write a page to send on.")
def label(
    table: Path,
    output: Path,
    force: bool,
    learn_from: tuple[Path, ...],
    ask: int,
    audit: int | None,
    precision: float | None,
    summary: Path | None,
    report: Path | None,
    columns: tuple[str, ...],
    **options: Any,
) -> None:
    """Fill the blank labels of a TABLE: CSV or other text, JSON lines, ARFF, xlsx or Parquet.

    TABLE may be an earlier output, in which you have filled or corrected labels.
    """
    from ssl_mcs.tables.destination import check_destination

    kinds = _kinds(columns)
    check_destination(output, [table, *learn_from], force=force)
    written = [path.resolve() for path in (output, summary, report) if path]
    if len(set(written)) < len(written):
        raise InputError("one file cannot hold both the table and the figures, or the report.")

    with progress.showing("Starting"):
        # These are slow to import, so they come after the quick refusals.
        from ssl_mcs.labelling.labeller import Labeller, check_request
        from ssl_mcs.labelling.result import Labelling
        from ssl_mcs.labelling.summary import check_summary_path

        check_request(ask, audit, precision)
        if summary:
            check_summary_path(summary, [table, *learn_from], force=force)
        if report:
            from ssl_mcs.reporting.labelled_table import check_report_path, write_report

            check_report_path(report, [table, *learn_from], force=force)

        def work() -> Labelling:
            may_start = bool(ask or audit)
            labeller = Labeller(
                table, learn_from=learn_from, columns=kinds, may_start=may_start, **options
            )
            labeller.check_room(output)
            labeller.ask(ask, audit)
            return labeller.result(precision)

        result = interruptible(work)
        progress.say(f"Writing {output.name}")
        n_guarded = result.write(output, force=force)
        if summary:
            result.write_json(summary, force=force)
        if report:
            write_report(result, report)
    show(result)
    if n_guarded:
        cells = counted(n_guarded, "cell")
        click.echo(f"Guarded {cells} that a spreadsheet could run, with a leading apostrophe.")
    notify(f"Wrote {output}")


@main.command()
@_reads_a_table
@_FIND
@_LEARN_FROM
@_SEED
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The page's port, if not any free one."
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def annotate(
    table: Path,
    output: Path,
    target: str,
    find: str | None,
    learn_from: tuple[Path, ...],
    seed: int,
    port: int,
    no_browser: bool,
    columns: tuple[str, ...],
    **options: Any,
) -> None:
    """Label a TABLE in the browser, one row at a time, while the model learns behind you.

    The output is saved as you go. Run the same command again to resume.
    """
    from ssl_mcs.tables.destination import check_format, check_place

    options["columns"] = _kinds(columns)
    check_format(output, table)
    check_place(output, [table, *learn_from])

    from ssl_mcs.web import serving
    from ssl_mcs.web.messages import Job

    job = Job(table, output, learn_from, target, find, seed, options)
    serving.annotate(job, port, click.echo, notify, browse=not no_browser)


@main.command()
@_reads_a_table
def init(table: Path, output: Path, columns: tuple[str, ...], **options: Any) -> None:
    """Write a commented config that compares methods on TABLE."""
    from ssl_mcs.labelling.starter import write_starter
    from ssl_mcs.tables.options import Source

    source = Source.model_validate({"columns": _kinds(columns), **options})
    with progress.showing("Reading the table"):
        columns_read = write_starter(table, source, output)
    show("\n".join(columns_read))
    notify(f"Wrote {output}. Next: ssl-mcs run {output}")
