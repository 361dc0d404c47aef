"""What fills the whole terminal: the run, the editor, the race and pages of text."""
