"""A first config for a user's table."""

from pathlib import Path
from textwrap import indent

import yaml

from ssl_mcs.arrays import UNLABELED
from ssl_mcs.datasets.loading import load_file
from ssl_mcs.errors import InputError
from ssl_mcs.files import way_to, write_atomically
from ssl_mcs.tables.description import describe_columns, describe_strays, describe_table
from ssl_mcs.tables.options import Source

_TEMPLATE = """\
# Compare methods on a table: `ssl-mcs run` this file, then `ssl-mcs report`.
{columns}
dataset: # the file's path is relative to this config
{dataset}
split:
  test: 0.3 # the share of the labelled rows to score on; or "column: NAME" for a fixed split
{labelled}
repeats: 10
all_labels: false # true adds each method's error when no label is hidden
ensembles: # for co-training and self-training
  bootstrap-knn: {{bootstrap: knn, size: 5}}
methods: # `ssl-mcs list` shows them all
  auto: {{}}
  co-training: {{}}
  self-training: {{}}
  tri-training: {{}}
  extra-trees: {{supervised: sklearn.ensemble.ExtraTreesClassifier}}
  svm: {{}} # supervised too
"""
_PARTLY = "  labelled: 1.0 # keep all other labels; blank rows always join the unlabelled rows"
_FULLY = (
    "  labelled: 0.1 # no row is blank, so hide the other labels; a list gives a learning curve"
)


def write_starter(path: Path, source: Source, output: Path) -> list[str]:
    """Write a commented config. Return the account of the table's columns."""
    if output.exists():
        raise InputError(f"{output} exists already, and is never overwritten. Name another file.")
    if not output.parent.is_dir():
        raise InputError(f"{output}: must name a file in a folder that exists.")
    dataset, table, features = load_file(path, source)
    columns = [*describe_table(table), *describe_columns(features), *describe_strays(features)]
    file = way_to(path, output.parent)
    entry = {"file": file, "target": source.target} | source.model_dump(exclude_defaults=True)
    comments = ("".join(filter(str.isprintable, line)) for line in columns)
    text = _TEMPLATE.format(
        columns="\n".join(f"# {comment}" for comment in comments),
        dataset=indent(yaml.safe_dump(entry, sort_keys=False, allow_unicode=True).rstrip(), "  "),
        labelled=_PARTLY if (dataset.codes == UNLABELED).any() else _FULLY,
    )
    write_atomically(output, text)
    return columns
