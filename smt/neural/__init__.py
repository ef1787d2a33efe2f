"""A small recurrent network for P(one sentence | another), trained and run on NumPy."""
