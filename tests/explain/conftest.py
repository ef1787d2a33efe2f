from html.parser import HTMLParser

import pytest

import smt

# In each of these, the first word is the likeliest.
TABLE = {
    "a": {"ein": 0.9},
    "one": {"ein": 0.1},
    "dog": {"hund": 0.8},
    "hound": {"hund": 0.2},
    "runs": {"rennt": 0.7},
    "is running": {"rennt": 0.3},
    "cat": {"katze": 1.0},
}
TEXT = ["a dog runs", "a dog is running", "one hound runs", "a cat runs", "a dog runs"]


@pytest.fixture(scope="session")
def toy():
    """Makes a translator from a table of phrases, and the text for its prior."""

    def build(table=TABLE, text=TEXT, *, limit=2, raw=False, language=None, **search):
        prior, channel = smt.NgramModel.train(text, 3), smt.TableChannel(table, limit)
        model = smt.NoisyChannel(prior, channel, search=smt.BeamSearch(**search))
        sides = (smt.Orthography(code, pretokenized=not raw) for code in (None, language))
        return smt.Translator(model, *sides)

    return build


@pytest.fixture(scope="session")
def models(sample, tmp_path_factory):
    """Japanese to English of every kind, and English to Japanese. The last two take tokens."""
    sides = sample / "train.ja", sample / "train.en"
    standard = smt.train(*sides)
    tokens = [
        [" ".join(words) for words in orthography.encode(path.read_text("utf-8").splitlines())]
        for orthography, path in zip((standard.source, standard.target), sides, strict=True)
    ]
    pretokenized = smt.train(*(side[:400] for side in tokens), pretokenized=True)
    folder = tmp_path_factory.mktemp("moses") / "export"
    smt.export_moses(pretokenized, folder)
    return {
        "standard": standard,
        "classic": smt.train(*sides, preset="classic"),
        "into Japanese": smt.train(*reversed(sides), preset="classic"),
        "pretokenized": pretokenized,
        "imported": smt.import_moses(folder / "moses.ini"),
    }


@pytest.fixture(scope="session")
def folder(models, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "ja-en"
    models["standard"].save(path)
    return path


class Page(HTMLParser):
    """What a browser would find in some HTML."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data

    @property
    def is_inert(self):
        active = {"script", "img", "link", "iframe", "a"} & set(self.tags)
        loading = [name for name in self.attributes if name.startswith(("on", "src", "href"))]
        return not active and not loading


@pytest.fixture(scope="session")
def parse():
    return Page
