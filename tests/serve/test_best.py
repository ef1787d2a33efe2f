"""A translator with networks, over HTTP. It is tiny, as only agreement with Python matters here."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import smt
from smt.text.lines import read_lines

JA_EN = {"source": "ja", "target": "en"}
LINE = "彼は大阪に住んでいる。"


@pytest.fixture(scope="module")
def folder(sample, tmp_path_factory):
    ja, en = (read_lines(sample / f"train.{side}")[:50] for side in ("ja", "en"))
    path = tmp_path_factory.mktemp("best")
    smt.train(ja[:45], en[:45], dev=(ja[40:], en[40:]), preset="best", output=path)
    return path


@pytest.fixture(scope="module")
def best(folder):
    translator = smt.load(folder)
    assert translator.model.rescorer
    return translator


@pytest.fixture(scope="module")
def server(serving, folder):
    with serving(f"ja:en={folder}") as running:
        yield running
        assert "File " not in running.log.read_text(), "a request raised an exception"


def test_clients_at_once_get_its_translations_and_alternatives(server, best):
    lines = [LINE, "彼女は%sが欲しい", "Zyx", f"{LINE}{LINE}"] * 2
    asked = {"alternatives": 2, **JA_EN}
    with ThreadPoolExecutor(8) as clients:
        found = clients.map(lambda q: server.post("/translate", q=q, **asked), lines)
    texts = [[reply["translatedText"], *reply["alternatives"]] for reply in found]
    assert texts == [list(map(str, best.nbest(line, 3))) for line in lines]
    reply = server.post("/translate", q=["", LINE], **JA_EN)
    assert reply == {"translatedText": ["", best.translate(LINE).text]}


@pytest.mark.parametrize("line", [LINE])
def test_a_picked_option_scores_as_it_was_listed(server, line):
    (before,) = server.post("/phrases", q=line)
    for phrase in before["phrases"]:
        span = {"start": phrase["start"], "end": phrase["end"]}
        options = server.post("/options", q=line, **span)
        (own,) = (option for option in options if option["words"] == phrase["words"])
        if own["sentence"] == before["text"]:
            assert own["score"] == pytest.approx(before["score"], abs=1e-2)
        pick = {"line": 0, "words": options[-1]["words"], **span}
        (after,) = server.post("/phrases", q=line, picks=[pick])
        assert after["score"] == pytest.approx(options[-1]["score"], abs=1e-2)
        assert pick["words"] in [one["words"] for one in after["phrases"] if one["chosen"]]


def test_an_explanation_gives_the_networks_their_share(server, best):
    rival = best.nbest(LINE, 5)[-1].text
    (sentence,) = server.post("/explain", q=LINE, instead=rival)["sentences"]
    contrast = sentence["verdict"]["contrast"]
    share = sum(contrast["by_feature"].get(k, 0) for k in sentence["chosen"]["whole_sentence"])
    page = server.post("/explain", q=LINE, instead=rival, format="html")
    assert "<small>whole-sentence features</small>" in page
    explained = smt.explain_translation(best, LINE, instead=rival)
    remainders = explained.sentences[0].verdict.contrast.remainders
    assert remainders.get("whole-sentence features", 0) == pytest.approx(share, abs=1e-2)
    assert sum(remainders.values()) == pytest.approx(contrast["elsewhere"], abs=2e-2)
    assert "in whole-sentence features" in str(explained)
