"""Who gave each label: written into an output of `label`, and read back from it."""
