"""The last pictures, until the screen draws with panes."""
