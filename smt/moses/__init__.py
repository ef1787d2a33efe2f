"""Moses's phrase-based models as text files, in and out, and its n-best lists."""
