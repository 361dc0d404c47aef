"""Several learners over many seeds, on every core."""
