"""The kinds of column, and how each is read from its type or its text."""
