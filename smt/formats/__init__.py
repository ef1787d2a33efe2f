"""The files that parallel text comes in: translation memories, catalogues and tables."""
