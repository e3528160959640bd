"""Semi-supervised multiple classifier systems."""
