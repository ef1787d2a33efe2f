"""Labelling each token: the tags are hidden, and the words are observed."""
