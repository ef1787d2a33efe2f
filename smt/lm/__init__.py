"""The prior P(t): n-gram models and explicit tables, as one automaton."""
