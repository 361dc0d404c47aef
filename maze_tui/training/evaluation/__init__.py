"""The exact check, the stop rule that rests on it, and its words."""
