"""Translation: raw text in, natural text out."""
