"""Word alignment as a task: text in; links, scores, dictionaries and pictures out."""
