"""The format that a file's name gives."""

from pathlib import Path

DELIMITED = (".csv", ".tsv", ".txt")
JSON_LINES = (".jsonl", ".ndjson")
WORKBOOK = ".xlsx"
WORKBOOK_WITH_MACROS = ".xlsm"
WORKBOOKS = (WORKBOOK, WORKBOOK_WITH_MACROS)
PARQUET = (".parquet", ".pq")


def is_gzipped(path: Path) -> bool:
    """Tell whether a file is packed with gzip."""
    return path.suffix.lower() == ".gz"


def without_gzip(path: Path) -> Path:
    """Return the name that a file has once it is unpacked."""
    return path.with_suffix("") if is_gzipped(path) else path


def format_suffix(path: Path) -> str:
    """Return the suffix that gives the format: .csv for both table.csv and table.csv.gz."""
    return without_gzip(path).suffix.lower()
