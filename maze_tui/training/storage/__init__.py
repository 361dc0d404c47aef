"""The saved-run format, and its migrations."""
