"""`annotate`: a local page over the labeller, which learns in a process of its own."""
