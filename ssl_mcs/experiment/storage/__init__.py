"""Records, output folders and the stored formats."""
