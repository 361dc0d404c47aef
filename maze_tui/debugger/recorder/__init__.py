"""Runs a script, and logs its moves, its tables and the arithmetic behind them.

This folder is loaded by itself into the script's own Python. So it uses only the standard library
of Python 3.6, imports its own files relatively, and quotes the annotations that 3.6 cannot read.
"""
