"""From typed columns to finite numbers."""
