"""The phrase channel: every pair of phrases that the word links allow, counted and scored."""
