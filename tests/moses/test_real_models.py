"""Two tuned Moses models, with what Moses2 made of their test sets at pop limit 1000."""

import math
import re

import pytest

from smt import export_moses, import_moses
from smt.moses.escapes import unescape
from smt.moses.layout import Layout
from smt.text.lines import read_lines

SOURCES = {"de-en": "multi30k/tok/test.de", "ja-en": "tanaka/test.ja"}


@pytest.fixture(scope="module", params=SOURCES)
def decoded(request, data):
    folder = data.parent / "moses" / request.param
    if not folder.is_dir():
        pytest.skip("there are no Moses models beside SMT_DATA")
    translator = import_moses(folder / "moses.ini")
    lines = read_lines(data / SOURCES[request.param])
    return folder, translator, lines, translator.translate_all(lines)


def derivation(hypothesis):
    """As Moses prints it with -t."""
    return " ".join(
        f"{' '.join(hypothesis.words[step.first : step.last])} |{step.start}-{step.end - 1}|"
        for step in hypothesis.steps
    )


def last_place(printed):
    """What the sixth significant digit is worth."""
    return 10 ** (math.floor(math.log10(abs(printed))) - 5) if printed else 0


def test_the_same_derivation_has_the_same_features_and_total(decoded):
    folder, translator, lines, translations = decoded
    layout, same = Layout.of(translator), 0
    theirs = (read_lines(folder / f"test.{name}") for name in ("segments", "features"))
    rows = zip(translator.model.decode_all(lines), translations, *theirs, strict=True)
    for number, ((best,), translation, segments, expected) in enumerate(rows):
        if derivation(best) != unescape(segments.strip()):
            continue
        same += 1
        ours = layout.nbest_line(number, translation).split(" ||| ", 2)
        expected = unescape(expected).split(" ||| ", 2)
        assert ours[:2] == expected[:2]
        for mine, printed in zip(ours[2].split(), expected[2].split(), strict=True):
            if re.fullmatch(r"\w+=|\|+", printed):
                assert mine == printed
            else:  # Moses2 adds 32-bit floats, so its last digit may round the other way.
                slack = 1.01 * max(last_place(float(printed)), 2e-6)
                assert float(mine) == pytest.approx(float(printed), abs=slack, rel=0)
    assert same > 0.7 * len(lines)


def test_the_default_beam_scores_as_well_as_moses2(decoded):
    folder, _, _, translations = decoded
    theirs = [float(line.split()[-1]) for line in read_lines(folder / "test.features")]
    ours = [translation.score for translation in translations]
    assert sum(ours) / len(ours) > sum(theirs) / len(theirs) - 5e-6  # Theirs are rounded.


def test_a_round_trip_changes_no_translation(decoded, tmp_path):
    _, translator, lines, translations = decoded
    export_moses(translator, tmp_path)
    again = import_moses(tmp_path / "moses.ini").translate_all(lines)
    assert [(t.text, t.links) for t in again] == [(t.text, t.links) for t in translations]
    assert [t.score for t in again] == pytest.approx([t.score for t in translations], abs=1e-5)
