"""What the `best` preset adds to `standard`: two networks, and weights for them."""

from smt.base.checkpoints import Checkpoints
from smt.base.storage import Record
from smt.model.noisy_channel import NoisyChannel
from smt.model.rescoring import LENGTH_FEATURE, Rescorer
from smt.neural.training import DIRECTIONS, train_networks
from smt.translate.data import TrainingData

WIDENING = 2  # Of the beam: the networks can choose only among what the search has kept.
_PATHS = 24
_INITIAL_WEIGHTS = dict.fromkeys(DIRECTIONS, 1.0) | {LENGTH_FEATURE: 0.0}


def add_networks(
    model: NoisyChannel, data: TrainingData, seed: int, checkpoints: Checkpoints, notes: Record
) -> NoisyChannel:
    """The networks never see held-out pairs, on which their weights are still to be tuned."""
    search = model.search.with_beam(WIDENING * model.search.beam)

    def train() -> Record:
        pairs = data.source.take(data.kept), data.target.take(data.kept)
        networks, losses = train_networks(*pairs, seed)
        rescorer = Rescorer(networks, model.channel.splitter, search.beam // _PATHS)
        return {"rescorer": rescorer.to_record(), "losses": losses}

    trained = checkpoints.record("Networks", train)
    notes["network_loss"] = trained["losses"]
    rescorer = Rescorer.from_record(trained["rescorer"], model.channel.splitter)
    return model.with_parts(search=search, rescorer=rescorer, weights=_INITIAL_WEIGHTS)
