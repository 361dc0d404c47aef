"""Arguments in, text or JSON out. One module for each command."""
