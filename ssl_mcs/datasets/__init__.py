"""Data sets, bundled or from a table, and their splits."""
