"""What does the same job as one of our commands."""

import importlib.util
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Bench, Run
from benchmarks.moses import binarize
from smt.moses.escapes import escape
from smt.text.lines import read_lines


class Peer(NamedTuple):
    name: str
    programs: tuple[str, ...]
    modules: tuple[str, ...]
    once: Callable[[Bench], Run]

    def is_installed(self) -> bool:
        return all(map(shutil.which, self.programs)) and all(
            map(importlib.util.find_spec, self.modules)
        )

    def run(self, bench: Bench, repeat: int) -> Run:
        return min((self.once(bench) for _ in range(repeat)), key=lambda run: run.seconds)


def _shell(name: str, *commands: str) -> Peer:
    programs = tuple(shlex.split(command)[0] for command in commands)
    return Peer(name, programs, (), lambda bench: bench.run("sh", "-c", " && ".join(commands)))


def _python(name: str, modules: str, program: str) -> Peer:
    return Peer(name, (), (*modules.split(),), lambda b: b.run(sys.executable, "-c", program))


def _lmplz(text: str, order: int, name: str) -> Peer:
    estimate = f"lmplz -o {order} -S 2G -T . --discount_fallback --text {text} --arpa {name}.arpa"
    return _shell("KenLM", estimate, f"build_binary {name}.arpa {name}.probing")


def _binarize(bench: Bench) -> Run:
    shutil.rmtree("binary", ignore_errors=True)
    return binarize(bench, Path("moses/moses.ini"), Path("binary").resolve(), read_lines("tok.en"))


def moses2(file: str) -> Peer:
    """On our model as exported, which lacks the word classes, at a low pop limit."""

    def decode(bench: Bench) -> Run:
        flags = "-threads", bench.threads, "-search-algorithm", 1, "-cube-pruning-pop-limit", 200
        source = bench.write("escaped.txt", map(escape, read_lines(file)))
        return bench.run("moses2", "-f", "binary/moses.ini", *flags, stdin=source)

    return Peer("Moses2", ("moses2", *BINARIZE.programs), (), decode)


BINARIZE = Peer("Moses2", ("CreateProbingPT", "build_binary"), (), _binarize)
FAST_ALIGN = _shell(
    "fast_align",
    "fast_align -i tok.both -d -o -v > one",
    "fast_align -i tok.both -d -o -v -r > other",
    "atools -i one -j other -c grow-diag-final-and",
)
ATOOLS = _shell("atools", "atools -i forward -j backward -c grow-diag-final-and")
WORD_LM = _lmplz("tok.fr", 5, "words")
CHARACTER_LM = _lmplz("chars.fr", 6, "characters")
READ_ARPA = _shell("KenLM", "build_binary lm.arpa lm.probing")
SCORE = _shell("KenLM", "query -v sentence lm.probing < new.fr")
PERPLEXITY = _shell("KenLM", "query -v summary lm.probing < tok.fr")
_SCORING = shlex.split("-m sacrebleu new.fr -i new.en.out -m bleu chrf -tok none --force")
SACREBLEU = Peer("sacreBLEU", (), ("sacrebleu",), lambda b: b.run(sys.executable, *_SCORING))

_NEWS = """
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
labels, texts = zip(*(line.split("\\t", 1) for line in open("news.tsv", newline="\\n")))
"""
TRAIN_TEXT = _python(
    "scikit-learn",
    "sklearn",
    _NEWS
    + """
import joblib
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
joblib.dump(make_pipeline(CountVectorizer(), MultinomialNB()).fit(texts, labels), "news.joblib")
""",
)
PREDICT_TEXT = _python(
    "scikit-learn",
    "sklearn",
    """
import joblib
print(*joblib.load("news.joblib").predict(open("new-news.txt", newline="\\n")), sep="\\n")
""",
)
CLUSTER = _python(
    "scikit-learn",
    "sklearn",
    _NEWS
    + """
from sklearn.cluster import KMeans
print(KMeans(20, random_state=0).fit_predict(TfidfVectorizer().fit_transform(texts)))
""",
)
_TABLE = """
import joblib, pandas
table = pandas.read_csv("wide.csv")
labels = table.pop("label")
"""
TRAIN_TABLE = _python(
    "scikit-learn",
    "sklearn pandas",
    _TABLE
    + """
from sklearn.naive_bayes import GaussianNB
joblib.dump(GaussianNB().fit(table, labels), "wide.joblib")
""",
)
PREDICT_TABLE = _python(
    "scikit-learn",
    "sklearn pandas",
    _TABLE + """print(*joblib.load("wide.joblib").predict(table), sep="\\n")""",
)
_TNT = """
from nltk.tag import TnT
tagger = TnT()
tagger.train([[tuple(word.rsplit("_", 1)) for word in line.split()] for line in open("tagged.txt")])
"""
TRAIN_TNT = _python("nltk TnT", "nltk", _TNT)
TAG_TNT = _python(
    "nltk TnT, trained anew",
    "nltk",
    _TNT + """print(tagger.tagdata([line.split() for line in open("new.en")]))""",
)
