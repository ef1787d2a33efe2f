import gzip

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from smt import Aligner, InputError, filter_pairs
from smt.text.lines import read_lines

NOISE = [
    ("dog cat tree", "brot wolke pferd"),
    ("", "hund"),
    ("dog cat tree bird", "dog cat tree bird"),
    ("dog " * 3001, "hund"),
]


@pytest.fixture(scope="module")
def noisy(aligner, toy):
    pairs = [*NOISE, *zip(*toy, strict=True)]
    return aligner.align_all(*zip(*pairs, strict=True), skip_long=True)


def test_noise_goes_and_the_rest_stays(noisy, toy, tmp_path):
    selection = filter_pairs(noisy)
    assert list(selection.left_out.values()) == [2, 1, 1]
    selection.write(tmp_path / "clean.en", tmp_path / "clean.de.gz")
    assert read_lines(tmp_path / "clean.en") == toy[0]
    assert gzip.decompress((tmp_path / "clean.de.gz").read_bytes()).decode().splitlines() == toy[1]
    assert len(list(tmp_path.iterdir())) == 2


def test_a_share_or_a_score(noisy):
    half, scores = filter_pairs(noisy, keep=0.5), noisy.scores()
    assert half.keep.sum() == len(noisy) // 2
    assert scores[4:][~half.keep[4:]].max() <= half.min_score
    assert filter_pairs(noisy, min_score=-100).keep.sum() == len(noisy) - 3
    with pytest.raises(InputError, match="not both"):
        filter_pairs(noisy, keep=0.5, min_score=1)


def test_nothing_is_overwritten(noisy, tmp_path):
    (tmp_path / "old").write_text("precious")
    for names in [("new", "old"), ("new", "new"), ("new", "absent/new")]:
        with pytest.raises(InputError):
            filter_pairs(noisy).write(*(tmp_path / name for name in names))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_one_file_is_refused_for_text_that_holds_its_separator(aligner, tmp_path):
    selection = filter_pairs(aligner.align_all(["dog ||| cat"], ["hund"]), keep=1)
    with pytest.raises(InputError, match="two files"):
        selection.write(tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_shuffled_pairs_of_multi30k_are_found(data):
    source, target = (read_lines(data / f"multi30k/tok/train.{side}.xz") for side in ("de", "en"))
    clean = Aligner.train_and_align(source, target, pretokenized=True)[1]
    assert filter_pairs(clean).keep.mean() > 0.995
    order = np.arange(len(source))
    moved = np.random.default_rng(1).permutation(order)[: len(order) // 5]
    order[moved] = np.roll(moved, 1)
    text = Aligner.train_and_align(source, [target[k] for k in order], pretokenized=True)[1]
    is_sound = order == np.arange(len(order))
    assert roc_auc_score(is_sound, text.scores()) > 0.99
    keep = filter_pairs(text).keep
    assert keep[is_sound].mean() > 0.995
    assert keep[~is_sound].mean() < 0.15
