"""Our results beside the papers: verdicts, their tables and figures, and the regression check."""
