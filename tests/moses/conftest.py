import pytest

INI = """\
# A small model.
[input-factors]
0

[mapping]
0 T 0

[distortion-limit]
4

[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=Table num-features=2 path=table input-factor=0 output-factor=0
LexicalReordering name=Turns type={turns} input-factor=0 output-factor=0 path=turns
Distortion
KENLM name=LM0 factor=0 path=lm order=2

[weight]
UnknownWordPenalty0= 1
WordPenalty0= -0.5
PhrasePenalty0= 0.2
Table= 0.3 0.1
Turns= {weights}
Distortion0= 0.05
LM0= 0.5
"""
TABLE = """\
a ||| x ||| 0.5 0.25 ||| 0-0 ||| 2 2 1 ||| |||
b ||| y ||| 0.75 1 ||| 0-0
c ||| z ||| 1 0.125 ||| 0-0
a ||| z x ||| 0.5 2.718 ||| 0-1
&amp; b ||| y &apos;s &#124; ||| 1e-05 0 ||| 1-0 0-1 1-1
"""
ARPA = """\
\\data\\
ngram 1=7
ngram 2=3

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.7\tx\t-0.25
-0.8\ty\t-0.125
-0.9\tz
-1.5\t&apos;s

\\2-grams:
-0.1\t<s> y
-0.2\ty x
-0.3\ty &apos;s

\\end\\
"""


@pytest.fixture
def write_model(tmp_path):
    """Writes a small model and returns its moses.ini. Line n has reordering scores n1 %, n2 %..."""

    def write(turns="wbe-msd-bidirectional-fe-allff", columns=6):
        folder = tmp_path / "moses"
        folder.mkdir(exist_ok=True)
        fields = 1 if "f" in turns.split("-") else 2
        keys = dict.fromkeys("|||".join(line.split("|||")[:fields]) for line in TABLE.splitlines())
        lines = [
            f"{key}||| {' '.join(f'0.{n}{k + 1}' for k in range(columns))}\n"
            for n, key in enumerate(keys, 1)
        ]
        weights = " ".join(f"0.0{k + 1}" for k in range(columns))
        files = {"table": TABLE, "lm": ARPA, "turns": "".join(reversed(lines))}
        for name, text in {**files, "moses.ini": INI.format(turns=turns, weights=weights)}.items():
            (folder / name).write_text(text)
        return folder / "moses.ini"

    return write


@pytest.fixture
def ini(write_model):
    return write_model()
