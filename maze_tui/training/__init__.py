"""A run: the loop that joins a world and a learner, its history, evaluation and saving."""
