"""Views of stored results: summaries, verdicts, tables, figures and the report."""
