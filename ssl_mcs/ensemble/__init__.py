"""The committee of members, and the rules that combine their probabilities."""
