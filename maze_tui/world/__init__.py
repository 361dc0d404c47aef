"""What a maze is: cells and walls, one transition table, exact solutions, files."""
