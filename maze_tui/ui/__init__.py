"""The live view. Only this package imports Textual."""
