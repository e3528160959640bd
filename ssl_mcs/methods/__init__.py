"""Semi-supervised methods, one to a module."""
