"""The automatic ensemble, and the members that it alone uses."""
