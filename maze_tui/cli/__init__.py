"""The command line, with a module for each command: arguments in, text or JSON out."""
