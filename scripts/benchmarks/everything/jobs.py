"""The jobs, in an order in which each finds the files that it needs."""

import tempfile
from collections.abc import Callable
from typing import NamedTuple

import smt
from benchmarks.everything import peers
from benchmarks.everything.peers import Peer
from smt.text.lines import read_lines

_SENTENCE = "The hon. member for the riding has asked a very good question ."
_TOKENS = "tok.en tok.fr --pretokenized"


class Request(NamedTuple):
    model: str
    route: str
    file: str
    fields: dict[str, str]
    takes_list: bool = True


class Job(NamedTuple):
    name: str
    command: str  # What it prints goes to any file that is named after >.
    python: Callable[[], object] | None = None
    peer: Peer | None = None
    request: Request | None = None
    fresh: str = ""  # A folder that must be empty.


def _decode(name: str, model: str, file: str, target: str, peer: Peer | None = None) -> Job:
    return Job(
        f"decode, {name}",
        f"decode {model} {file} > {file}.out",
        lambda: smt.load(model).translate_all(file),
        peer,
        Request(model, "/translate", file, {"source": "en", "target": target}),
    )


def _export() -> None:
    with tempfile.TemporaryDirectory() as folder:
        smt.export_moses(smt.load("en-fr"), folder)


def _aligned() -> smt.AlignedText:
    return smt.load("aligner").align_all("tok.en", "tok.fr")


_TRANSLATION = [
    Job("corpus check, raw", "corpus check raw.en raw.ja"),
    Job("corpus split, raw", "corpus split raw.en raw.ja -o sets", fresh="sets"),
    Job(
        "train, tokenised",
        f"train {_TOKENS} --dev dev.en dev.fr -o en-fr",
        lambda: smt.train("tok.en", "tok.fr", dev=("dev.en", "dev.fr"), pretokenized=True),
    ),
    Job("train, raw", "train raw.en raw.ja -o en-ja", lambda: smt.train("raw.en", "raw.ja")),
    Job(
        "train, classic",
        f"train {_TOKENS} --preset classic -o classic",
        lambda: smt.train("tok.en", "tok.fr", preset="classic", pretokenized=True),
    ),
    Job(
        "tune",
        "tune en-fr dev.en dev.fr -o tuned",
        lambda: smt.tune(smt.load("en-fr"), "dev.en", "dev.fr"),
    ),
    Job("export", "export en-fr -o moses", _export, fresh="moses"),
    Job(
        "import",
        "import moses/moses.ini -o imported",
        lambda: smt.import_moses("moses/moses.ini"),
        peers.BINARIZE,
    ),
    _decode("tokenised", "en-fr", "new.en", "fr", peers.moses2("new.en")),
    _decode("long lines", "en-fr", "long.en", "fr", peers.moses2("long.en")),
    _decode("raw", "en-ja", "new-raw.en", "ja"),
    Job(
        "evaluate",
        "evaluate new.en.out new.fr --pretokenized",
        lambda: smt.evaluate("new.en.out", "new.fr", pretokenized=True),
        peers.SACREBLEU,
    ),
    Job(
        "explain",
        f"explain en-fr '{_SENTENCE}'",
        lambda: str(smt.explain_translation(smt.load("en-fr"), _SENTENCE)),
        request=Request("en-fr", "/explain", "one.en", {"model": "en-fr"}, takes_list=False),
    ),
    Job("info", "info en-fr", lambda: str(smt.model_info("en-fr"))),
]

_ALIGNMENT = [
    Job(
        "align, tokenised",
        f"align {_TOKENS} --save aligner > links",
        lambda: smt.Aligner.train_and_align("tok.en", "tok.fr", pretokenized=True)[1].links(),
        peers.FAST_ALIGN,
    ),
    Job(
        "align, raw",
        "align raw.en raw.ja",
        lambda: smt.Aligner.train_and_align("raw.en", "raw.ja")[1].links(),
    ),
    Job("align, saved, forward", "align tok.en tok.fr --model aligner --links forward > forward"),
    Job(
        "align, saved, backward", "align tok.en tok.fr --model aligner --links backward > backward"
    ),
    Job("links symmetrize", "links symmetrize forward backward", peer=peers.ATOOLS),
    Job(
        "links evaluate",
        "links evaluate forward links",
        lambda: smt.evaluate_links("forward", "links"),
    ),
    Job(
        "filter",
        "filter tok.en tok.fr --model aligner -o kept/en -o kept/fr",
        lambda: smt.filter_pairs(_aligned()),
        fresh="kept",
    ),
    Job("dictionary", "dictionary tok.en tok.fr --model aligner", lambda: _aligned().dictionary()),
]

_LANGUAGE_MODELS = [
    Job(
        "lm train, tokenised",
        "lm train tok.fr --pretokenized --order 5 -o lm",
        lambda: smt.NgramModel.train("tok.fr", 5),
        peers.WORD_LM,
    ),
    Job(
        "lm train, raw",
        "lm train raw.ja -o raw-lm",
        lambda: smt.NgramModel.train("raw.ja", pretokenized=False),
    ),
    Job(
        "lm train, characters",
        "lm train tok.fr --pretokenized --characters --order 6 -o character-lm",
        lambda: smt.NgramModel.train("tok.fr", 6, characters=True),
        peers.CHARACTER_LM,
    ),
    Job("lm export", "lm export lm -o lm.arpa", lambda: smt.load("lm").to_arpa("again.arpa")),
    Job(
        "lm import",
        "lm import lm.arpa -o imported-lm",
        lambda: smt.NgramModel.load("lm.arpa"),
        peers.READ_ARPA,
    ),
    Job("lm score", "lm score lm new.fr", lambda: smt.load("lm").score_all("new.fr"), peers.SCORE),
    Job(
        "lm perplexity",
        "lm perplexity lm tok.fr",
        lambda: smt.load("lm").perplexity("tok.fr"),
        peers.PERPLEXITY,
    ),
    Job(
        "lm mix",
        "lm mix lm imported-lm --dev dev.fr -o mixed",
        lambda: smt.mix([smt.load("lm"), smt.load("imported-lm")], "dev.fr"),
    ),
]

_CLASSIFICATION = [
    Job(
        "classify train, text, choosing settings",
        "classify train news.tsv --label 1 -o news",
        lambda: smt.Classifier().fit("news.tsv", label=1),
    ),
    Job(
        "classify train, text",
        "classify train news.tsv --label 1 --smoothing 1 -o news",
        lambda: smt.Classifier(smoothing=1).fit("news.tsv", label=1),
        peers.TRAIN_TEXT,
    ),
    Job(
        "classify predict, text",
        "classify predict news new-news.txt",
        lambda: smt.load("news").predict(read_lines("new-news.txt")),
        peers.PREDICT_TEXT,
        Request("news", "/classify", "new-news.txt", {}),
    ),
    Job(
        "classify evaluate",
        "classify evaluate news news.tsv",
        lambda: smt.load("news").evaluate("news.tsv"),
    ),
    Job(
        "classify train, wide table, choosing settings",
        "classify train wide.csv --label label -o wide",
        lambda: smt.Classifier().fit("wide.csv", label="label"),
    ),
    Job(
        "classify train, wide table",
        "classify train wide.csv --label label --smoothing 1 -o wide",
        lambda: smt.Classifier(smoothing=1).fit("wide.csv", label="label"),
        peers.TRAIN_TABLE,
    ),
    Job(
        "classify predict, wide table",
        "classify predict wide wide.csv",
        lambda: smt.load("wide").predict("wide.csv"),
        peers.PREDICT_TABLE,
    ),
    Job(
        "cluster",
        "cluster news.tsv -k 20 --label 1",
        lambda: smt.cluster("news.tsv", 20, label=1),
        peers.CLUSTER,
    ),
]

_SEQUENCES = [
    Job("correct train", "correct train raw.en -o speller", lambda: smt.Corrector.train("raw.en")),
    Job(
        "decode, spelling",
        "decode speller new-raw.en",
        lambda: smt.load("speller").correct_all("new-raw.en"),
    ),
    Job(
        "tag train",
        "tag train tagged.txt -o tagger",
        lambda: smt.Tagger.train("tagged.txt"),
        peers.TRAIN_TNT,
    ),
    Job(
        "decode, tagging",
        "decode tagger new.en",
        lambda: smt.load("tagger").tag_all("new.en"),
        peers.TAG_TNT,
    ),
]

JOBS = _TRANSLATION + _ALIGNMENT + _LANGUAGE_MODELS + _CLASSIFICATION + _SEQUENCES
