"""Classification and clustering: the noisy channel with a label hidden."""
