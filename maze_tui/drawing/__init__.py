"""Runs, mazes and studies as lines of styled text, for the screen and the command line."""
