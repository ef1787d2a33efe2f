import json
import math
from dataclasses import replace

import pytest

import smt
from smt.explain.plots import training_plots

PAIRS = [
    ("ein Hund läuft", "a dog walks"),
    ("ein Mann läuft", "a man walks"),
    ("der Hund", "the dog"),
]


def test_the_facts_are_those_of_training(folder, models):
    facts, training = smt.model_info(folder).to_dict(), models["standard"].training
    assert (facts["source"]["language"], facts["target"]["language"]) == ("ja", "en")
    assert facts["training"] == training
    assert facts["weights"] == models["standard"].model.weights
    first, *_, last = training["em_perplexity"]["hmm"]
    assert 1 < last < first < facts["prior"]["words"]


def test_the_report_plots_perplexity_and_bleu(folder, models, parse):
    page, training = parse(smt.model_info(folder).to_html()), models["standard"].training
    points = [*training["em_perplexity"]["hmm"], *training["tuning_bleu"]]
    assert page.is_inert
    assert (page.tags.count("svg"), page.tags.count("circle")) == (2, len(points))
    assert f"BLEU: {training['tuning_bleu'][-1]:.4g}" in page.text


def test_an_ibm_models_stages_follow_one_another(tmp_path):
    smt.train(PAIRS, preset="classic", ibm_model="hmm", output=tmp_path / "translator")
    smt.Aligner.train(PAIRS, method="hmm").save(tmp_path / "aligner")
    for name in "translator", "aligner":
        (plot,) = training_plots(smt.model_info(tmp_path / name).facts["training"])
        assert [line.name for line in plot.lines] == ["model1", "hmm"]
        assert plot.lines[0].points[-1].x < plot.lines[1].points[0].x


def test_networks_are_plotted_side_by_side():
    (plot,) = training_plots({"network_loss": {"one": [4.0, 3.0, 2.0], "other": [3.0, 2.5]}})
    one, other = (line.points for line in plot.lines)
    ticks = {float(tick.label): tick.at for tick in plot.y_ticks}
    assert [point.y for point in one] == pytest.approx([ticks[4], ticks[3], ticks[2]])
    assert ticks[4] < ticks[2]
    assert [point.x for point in other] == [point.x for point in one[:2]]


@pytest.mark.parametrize(
    "values",
    [[0], [5.0, 5.0], [-3, 1e-320], [9000, 30, 8.5], [1e-9, 1e99], [1, math.nan, "x", 10**400]],
)
def test_every_point_lies_between_the_ticks(values):
    (plot,) = training_plots({"tuning_bleu": values})
    assert 1 < len(plot.y_ticks) < 12
    assert all(plot.y_ticks[-1].at <= p.y <= plot.y_ticks[0].at for p in plot.lines[0].points)


def test_a_strangers_facts_stay_text(tmp_path, parse):
    word = "<script>alert(1)</script>\x1b[2J"
    training = {word: word, "dev_bleu": [word], "network_loss": {word: [1, 2]}, "em_perplexity": 3}
    replace(smt.train(PAIRS, preset="classic"), training=training).save(tmp_path / "<img src=x>")
    info = smt.model_info(tmp_path / "<img src=x>")
    for html in info.to_html(), info._repr_html_():
        assert parse(html).is_inert
        assert "● <script>alert(1)</script>\\x1b[2J" in parse(html).text
    assert "\x1b" not in str(info) + info.to_html()


@pytest.mark.parametrize(
    "train",
    [
        lambda lines: smt.NgramModel.train(lines),
        lambda lines: smt.Aligner.train(PAIRS),
        lambda lines: smt.Corrector.train(lines),
        lambda lines: smt.Tagger.train(["a_X dog_Y"]),
        lambda lines: smt.Classifier(smoothing=1).fit(lines, ["source", "target", "source"]),
    ],
)
def test_every_kind_of_model_has_a_page(tmp_path, parse, train):
    model = train([target for _, target in PAIRS])
    model.save(tmp_path)
    info = smt.model_info(tmp_path)
    assert f"kind{model.KIND}" in parse(info.to_html()).text
    assert json.loads(json.dumps(info.to_dict(), allow_nan=False))["kind"] == model.KIND
