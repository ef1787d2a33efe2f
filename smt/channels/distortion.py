"""How far a language pair's words move."""

import numpy as np

from smt.align.links import Links
from smt.channels.cepts import find_cepts
from smt.text.corpus import Sentences

_SAMPLE = 5000
_COVERED, _SLACK = 0.98, 1.3  # The longest jumps of all are mostly alignment errors.
_LEAST, _MOST = 5, 16


def distortion_limit(observed: Sentences, hidden: Sentences, links: Links) -> int:
    """A limit that allows nearly every jump in a sample of the training pairs."""
    pairs = len(links.offsets) - 1
    rows = np.arange(0, pairs, pairs // _SAMPLE + 1)
    jumps = find_cepts(observed.take(rows), hidden.take(rows), links.take(rows)).jumps
    return round(float(np.clip(_SLACK * np.quantile(abs(jumps), _COVERED), _LEAST, _MOST)))
