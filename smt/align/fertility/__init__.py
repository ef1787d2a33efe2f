"""Models 3, 4 and 5, in which each hidden word first decides how many words to produce."""
