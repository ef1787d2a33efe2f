import csv
import io
import json
from xml.sax.saxutils import escape

import pytest

PAIRS = [
    ("The dog sleeps.", "Der Hund schläft."),
    ('He said "no", twice.', "Er sagte zweimal „nein“."),
    ("Yes, please", "Ja, bitte"),
    ("Salt & pepper <s> NULL", "Salz & Pfeffer <s> NULL"),
    ("The door is open.", "Die Tür ist offen."),
    ("The dog eats; the cat sleeps", "Der Hund frisst; die Katze schläft"),
]


def as_table(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def as_xml(start, unit, end, pairs):
    units = "".join(unit.format(*map(escape, pair)) + "\n" for pair in pairs)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{start}\n{units}{end}\n'


def as_json(value):
    return json.dumps(value, ensure_ascii=False)


def in_every_format(pairs):
    """English-German pairs, by file name."""
    return {
        "a.tsv": "".join(f"{s}\t{t}\n" for s, t in pairs),
        "a.csv": as_table([("en", "de"), *pairs]),
        "a.txt": "".join(f"{s} ||| {t}\n" for s, t in pairs),
        "a.jsonl": "".join(as_json({"translation": {"en": s, "de": t}}) + "\n" for s, t in pairs),
        "a.po": 'msgid ""\nmsgstr ""\n"Language: de_DE\\n"\n'
        '"Content-Type: text/plain; charset=UTF-8\\n"\n\n'
        + "".join(f"msgid {as_json(s)}\nmsgstr {as_json(t)}\n\n" for s, t in pairs),
        "a.tmx": as_xml(
            '<tmx version="1.4"><header srclang="en-US"/><body>',
            '<tu><tuv xml:lang="de-DE"><seg>{1}</seg></tuv>'
            '<tuv xml:lang="EN-us"><seg>{0}</seg></tuv></tu>',
            "</body></tmx>",
            pairs,
        ),
        "a.xlf": as_xml(
            '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
            '<file source-language="en" target-language="de"><body>',
            "<trans-unit><source>{}</source><target>{}</target></trans-unit>",
            "</body></file></xliff>",
            pairs,
        ),
        "a.xliff": as_xml(
            '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><file>',
            "<unit><segment><source>{}</source><target>{}</target></segment></unit>",
            "</file></xliff>",
            pairs,
        ),
    }


@pytest.fixture(scope="session")
def pairs():
    return PAIRS


@pytest.fixture(scope="session")
def texts():
    return in_every_format(PAIRS)


@pytest.fixture(scope="session")
def table():
    return as_table


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
