"""Choosing the weights of a model's features, by BLEU on held-out text."""
