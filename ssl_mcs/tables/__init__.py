"""Tables as people save them: files in and out, and the kinds of column."""
