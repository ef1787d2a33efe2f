"""The recipes that `train` offers."""

from smt.search.beam import BeamSearch


def default_search(distortion_limit: int) -> BeamSearch:
    """Freer word order needs a wider beam."""
    return BeamSearch(beam=50 * max(distortion_limit, 4), options=20, margin=12)
