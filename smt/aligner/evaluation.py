"""Scoring a file of links against a gold one."""

from smt.align.links import Links
from smt.align.symmetrize import symmetrize
from smt.aligner.pharaoh import LinkFile, paired_up, read_links
from smt.base.errors import InputError
from smt.base.progress import log
from smt.metrics.links import LinkScores
from smt.text.lines import Text

_TELLING_PAIRS = 10


def evaluate_links(
    links: Text, gold: Text, *, one_based: bool = False, encoding: str = "utf-8"
) -> LinkScores:
    """AER, precision and recall. Each side is a file, lines of `i-j` links, or alignments.

    In `gold`, `i?j` is a possible link; `one_based` says that its indices start at 1.
    """
    found, truth = paired_up(
        read_links(links, encoding, "the links"), read_links(gold, encoding, "the gold")
    )
    possible = _from_zero(truth, one_based)
    sure = possible.where(truth.is_sure)
    if not len(sure.source):
        raise InputError("there is nothing to score against: the gold has no sure links")
    shared = (symmetrize(found.links, links, "intersection") for links in (sure, possible))
    return LinkScores(*(len(links.source) for links in (found.links, sure, *shared)))


def _from_zero(gold: LinkFile, one_based: bool) -> Links:
    links = gold.links
    has_zero = not (links.source.all() and links.target.all())
    if one_based and has_zero:
        raise InputError(f"{gold.name} has an index 0, so it does not count from 1")
    if not (one_based or has_zero) and len(links.offsets) > _TELLING_PAIRS:
        log.warning("%s has no index 0; if it counts from 1, give --one-based", gold.name)
    return links._replace(source=links.source - one_based, target=links.target - one_based)
