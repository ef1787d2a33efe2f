"""From files and strings to arrays of word ids, and back."""
