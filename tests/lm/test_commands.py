import json

import pytest

from smt import NgramModel


def test_train_score_export_import_and_mix(cli, sample, english, unseen, tmp_path):
    ours, arpa, back, mixed = (tmp_path / name for name in ("ours", "m.arpa.gz", "back", "mixed"))
    cli("lm", "train", sample / "train.en", "-o", ours, "--order", 4, "--pretokenized")
    cli("lm", "export", ours, "-o", arpa)
    cli("lm", "import", arpa, "-o", back)
    cli("lm", "mix", arpa, back, "--dev", sample / "dev.en", "-o", mixed)
    scores = cli("lm", "score", mixed, stdin="\n".join([*unseen, "", ""])).splitlines()
    assert list(map(float, scores)) == pytest.approx(english.score_all([*unseen, ""]), abs=1e-4)
    result = json.loads(cli("lm", "perplexity", arpa, sample / "test.en", "--json"))
    assert result == pytest.approx(english.perplexity(unseen).to_json())


def test_impossible_text_has_no_perplexity(cli, tmp_path):
    cli("lm", "train", "-", "-o", tmp_path, "--smoothing", "maximum-likelihood", stdin="a b\n")
    result = json.loads(cli("lm", "perplexity", tmp_path, "-", "--json", stdin="a b\na\n"))
    assert (result["perplexity"], result["impossible"], result["tokens"]) == (None, 1, 5)
    assert "no text" in cli.error("lm", "perplexity", tmp_path, "-")


@pytest.mark.parametrize("pretokenized", [True, False])
def test_a_file_from_an_editor_gives_the_clean_model(pretokenized, tmp_path):
    (tmp_path / "text").write_bytes("\ufeffa  b\r\nb\ta\r\n\r\n \r\n".encode())
    model = NgramModel.train(tmp_path / "text", pretokenized=pretokenized)
    assert model.arcs.tobytes() == NgramModel.train(["a b", "b a"]).arcs.tobytes()
