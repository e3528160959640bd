"""A user's own table: its blank labels filled, or a config that compares methods on it."""
