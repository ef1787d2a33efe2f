"""The noisy-channel model: a prior, a channel and a search, bound together."""
