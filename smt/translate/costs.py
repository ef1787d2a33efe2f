"""How much memory each stage of training a translator needs, beyond its data.

The constants are measured; `scale.memory_needs` in the benchmarks checks them.
"""

from typing import NamedTuple

from smt.align import costs as aligning
from smt.base import budget
from smt.base.budget import MB, Need
from smt.channels.phrases.table import MOST_UNPRUNED, check_tokens, partition_count
from smt.lm.classes import ClassPrior
from smt.translate.data import TrainingData
from smt.translate.priors import PriorRecipe

# Bytes for each word of the target side, which has about one link.
_LINK = 12
_PHRASES, _WORDS = 30, 150  # While that kind of channel is counted.
_TABLE, _PRUNED_TABLE = 50, 18  # Once it is finished.
_PARTITION = 1200  # For each word of the partition that a thread has in hand.

_DEV_WORD = 16_000  # Its options, and its share of the candidates.
_SEARCH = 80 * MB
_NETWORKS, _NETWORK_WORD = 150 * MB, 6000  # The second is for each distinct word.


class Needs(NamedTuple):
    aligning: Need
    channel: Need
    prior: Need
    classes: Need
    tuning: Need  # And whatever else has the whole model in hand: networks, scoring, saving.


def training_needs(data: TrainingData, prior: PriorRecipe, preset: str, is_ibm: bool) -> Needs:
    x, t = data.source, data.target
    check_tokens(x.sentences, t.sentences)
    words = (len(x.sentences.ids) + len(t.sentences.ids)) / 2
    links, sample = _LINK * words, aligning.training_sample(x, t)
    sampled = sum(side.nbytes for side in sample) if sample[0] is not x else 0
    align = aligning.training_need(*sample, is_ibm).plus(sampled)
    copies = 1 if len(data.held_out) else 0  # Of what is not held out.
    table = (_PRUNED_TABLE if len(x) > MOST_UNPRUNED else _TABLE) * words
    if preset == "classic":
        channel, beside_prior = Need(links + _WORDS * words), links + table
    else:
        each_thread = _PARTITION * words / partition_count(len(t.sentences.ids))
        channel = Need(links + max(_PHRASES * words + table / 2, 2.5 * table), each_thread)
        channel, beside_prior = (
            channel.plus(copies * (x.nbytes + t.nbytes)),
            copies * t.nbytes,
        )
    dev = _DEV_WORD * len(data.dev.source.sentences.ids) if data.dev else 0
    distinct = len(x.vocabulary) + len(t.vocabulary)
    networks = _NETWORKS + _NETWORK_WORD * distinct + x.nbytes + t.nbytes if preset == "best" else 0
    classes = ClassPrior.need(t) if data.dev and preset != "classic" else Need(0)

    def with_prior(is_close: bool) -> Needs:
        training, model = prior.need(t, is_close)
        return Needs(
            Need(max(align.fixed, align.fixed / 3 + 2 * links), align.each_thread),
            channel,
            training.plus(beside_prior),
            classes.plus(model + table),
            Need(model + table + classes.fixed / 3 + dev + networks, _SEARCH),
        )

    worst = with_prior(False)
    return worst if all(map(budget.is_ample, worst[2:])) else with_prior(True)
