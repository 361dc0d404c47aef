"""From a tape to trainings: each is a table, and the moves from which it learnt."""
