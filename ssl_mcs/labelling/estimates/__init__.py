"""What the evidence says of the blank rows, as numbers."""
