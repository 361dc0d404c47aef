"""The one loop that joins a maze and a learner; verdicts, history, saved runs, studies."""
