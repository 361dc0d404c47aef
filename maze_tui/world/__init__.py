"""Worlds: the MDP and its exact solver, and mazes, files and Gymnasium as ways to make one."""
