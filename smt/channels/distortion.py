"""How far a language pair's words move."""

import numpy as np

from smt.align.links import Links
from smt.channels.cepts import find_cepts
from smt.text.corpus import Sentences

_SAMPLE = 5000
_COVERED = 0.99
_LEAST, _MOST = 5, 16


def distortion_limit(observed: Sentences, hidden: Sentences, links: Links) -> int:
    """A limit that allows nearly every jump in a sample of the training pairs."""
    pairs = len(links.offsets) - 1
    rows = np.arange(0, pairs, pairs // _SAMPLE + 1)
    jumps = find_cepts(observed.take(rows), hidden.take(rows), links.take(rows)).jumps
    return int(np.clip(np.quantile(abs(jumps), _COVERED, method="higher"), _LEAST, _MOST))
