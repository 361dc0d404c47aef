"""Learners that users write: loading, isolating, checking and interrupting them.

Training reaches them only through `adapter.UserLearnerAdapter`.
"""
