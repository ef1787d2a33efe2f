import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from libretranslatepy import LibreTranslateAPI

import smt

JA_EN = {"source": "ja", "target": "en"}
COFFEE, BOOK = "私は毎朝コーヒーを飲みます。", "彼女は本を読んでいます。"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def translator(models):
    return smt.load(models / "ja-en")


@pytest.fixture(scope="module")
def english(translator):
    return lambda line: translator.translate(line).text


def test_libretranslatepy_translates_lists_and_detects(server, english, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    client = LibreTranslateAPI(server.url, api_key="ignored")
    assert client.translate(COFFEE, "ja", "en") == english(COFFEE)
    assert "coffee" in english(COFFEE)
    assert client.languages()[:2] == [
        {"code": "ja", "name": "Japanese", "targets": ["en", "ja"]},
        {"code": "en", "name": "English", "targets": ["en"]},
    ]
    assert client.detect(COFFEE)[0]["language"] == "ja"
    assert client.detect("Where is the station?") == [{"language": "en", "confidence": 100}]


def test_sixteen_clients_get_the_answers_of_the_command_line(server, cli, models, sample):
    lines = (sample / "test.ja").read_text(encoding="utf-8").splitlines()
    expected = cli("decode", models / "ja-en", sample / "test.ja").splitlines()
    queries = [lines, "\n".join(lines), *lines]
    with ThreadPoolExecutor(16) as clients:
        replies = clients.map(lambda q: server.post("/translate", q=q, **JA_EN), queries)
    assert list(replies) == [
        {"translatedText": text} for text in (expected, "\n".join(expected), *expected)
    ]


def multipart(fields):
    parts = (f'--b\r\nContent-Disposition: form-data; name="{k}"\r\n\r\n{v}\r\n' for k, v in fields)
    return f"{''.join(parts)}--b--\r\n".encode()


FIELDS = {"q": COFFEE, **JA_EN}


@pytest.mark.parametrize(
    ("query", "body", "headers"),
    [
        ("", urlencode(FIELDS), FORM),
        ("", f"q={COFFEE}&source=ja&target=en&format=&alternatives=".encode(), FORM),
        ("", multipart(FIELDS.items()), {"Content-Type": "multipart/form-data; boundary=b"}),
        (urlencode(FIELDS), None, {}),
        (urlencode(JA_EN), urlencode({"q": COFFEE}), FORM),
        ("", json.dumps(FIELDS, ensure_ascii=False).encode("utf-8-sig"), JSON),
        ("", json.dumps(FIELDS | {"format": None, "api_key": "", "alternatives": -1}), JSON),
        ("", json.dumps(FIELDS), {"Content-Type": "Application/JSON; charset=UTF-8"}),
        ("", json.dumps(FIELDS | {"source": "JA_jp", "target": "en-GB"}), JSON),
    ],
)
def test_every_way_of_sending_parameters(server, english, query, body, headers):
    reply = server.send("POST", f"/translate?{query}", body, headers)
    assert reply[:2] == (200, {"translatedText": english(COFFEE)})


def test_a_repeated_field_is_a_list(server, english):
    body = urlencode({"q": [COFFEE, "", BOOK], **JA_EN}, doseq=True)
    translated = server.send("POST", "/translate", body, FORM).body["translatedText"]
    assert translated == [english(COFFEE), "", english(BOOK)]


def test_line_breaks_are_kept(server):
    reply = server.post("/translate", q="blip\r\n\nglug\n", source="qaa", target="qab")
    assert reply == {"translatedText": "uno\r\n\ndos\n"}


def test_alternatives_are_the_next_best(server, translator):
    best, *others = (one.text for one in translator.nbest(BOOK, 4))
    assert len(others) == 3
    reply = server.post("/translate", q=BOOK, alternatives="3", **JA_EN)
    assert reply == {"translatedText": best, "alternatives": others}
    reply = server.post("/translate", q=[BOOK, ""], alternatives=3, **JA_EN)
    assert reply == {"translatedText": [best, ""], "alternatives": [others, []]}


def test_auto_names_the_language_that_it_found(server, english):
    reply = server.post("/translate", q=[COFFEE, BOOK], source="auto", target="en")
    assert reply["translatedText"] == [english(COFFEE), english(BOOK)]
    assert [found["language"] for found in reply["detectedLanguage"]] == ["ja", "ja"]
    page = f"<style>{'what is this and that ' * 40}</style><p>{BOOK}</p>"
    reply = server.post("/translate", q=page, source="auto", target="en", format="html")
    assert reply["detectedLanguage"]["language"] == "ja"


@pytest.mark.parametrize("source", ["en", "auto"])
def test_text_in_the_target_language_stays(server, source):
    text = "What time is it  now?"
    assert server.post("/translate", q=text, source=source, target="en")["translatedText"] == text


@pytest.mark.parametrize("text", ["Привет", "123 !", " "])
def test_no_confidence_without_familiar_letters(server, text):
    assert [found["confidence"] for found in server.post("/detect", q=text)] == [0]


def test_html_keeps_its_markup(server, english):
    page = '<!DOCTYPE html><p title="a>b">\n  {}\n</p><script>"{}" < 1</script><!-- {} -->'
    q = page.format('私は毎朝<a href="?a&amp;b">コーヒー</a>を飲みます。', BOOK, BOOK)
    linked = english(COFFEE).replace("coffee", '<a href="?a&amp;b">coffee</a>')
    reply = server.post("/translate", q=q, format="html", **JA_EN)
    assert reply == {"translatedText": page.format(linked, BOOK, BOOK)}


def test_html_gains_no_markup_from_the_text_or_the_model(server, markup):
    reply = server.post("/translate", q="&lt;i&gt;本&lt;/i&gt;", format="html", **JA_EN)
    assert "&lt;i&gt;" in reply["translatedText"]
    assert "<" not in reply["translatedText"]
    reply = server.post("/translate", q="<b>zork</b>", format="html", source="qaa", target="qab")
    assert reply == {"translatedText": f"<b>&lt;{markup[0][1:-1]}&gt;</b>"}


@pytest.mark.parametrize("codes", [("qaa", "qab"), ("fi", "es"), ("auto", "es"), ("auto", "qab")])
def test_a_model_that_does_not_know_its_languages_takes_any(server, codes):
    reply = server.post("/translate", q="blip glug", source=codes[0], target=codes[1])
    assert reply["translatedText"] == "uno dos"


def test_a_model_can_be_named(server):
    reply = server.post("/translate", q="blip", model="tokens", **JA_EN)
    assert reply == {"translatedText": "uno"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q": None}, "Invalid request: missing q parameter"),
        ({"q": ""}, "Invalid request: missing q parameter"),
        ({"source": None}, "Invalid request: missing source parameter"),
        ({"target": ""}, "Invalid request: missing target parameter"),
        ({"q": 5}, "q parameter"),
        ({"q": ["a", None]}, "q parameter"),
        ({"format": "pdf"}, "format parameter"),
        ({"alternatives": "many"}, "alternatives parameter"),
        ({"source": "qzz", "model": "nowhere"}, "model must be one of ja-en, tokens"),
        ({"source": "qtz"}, "qtz is not supported"),
        ({"source": "qab", "target": "qaa"}, "qaa is not available as a target language from qab"),
        ({"source": "en", "target": "ja", "model": "ja-en"}, "ja is not available as a target"),
        ({"source": "auto", "target": "qaa"}, "qaa is not available as a target"),
        ({"q": f"&#{'9' * 5000};", "format": "html"}, "character reference"),
    ],
)
def test_errors_have_libretranslates_shape(server, change, message):
    assert message in server.refusal("/translate", **FIELDS | change)


def test_health_and_settings(server):
    assert server.get("/health") == {"status": "ok"}
    settings = server.get("/frontend/settings")
    assert settings["language"]["source"] == {"code": "ja", "name": "Japanese"}
    assert settings["keyRequired"] is False


def test_openapi_describes_every_body(server):
    spec = server.get("/openapi.json")
    bodies = spec["paths"]["/translate"]["post"]["requestBody"]["content"]
    assert len(bodies) == 3
    assert bodies["application/json"]["schema"]["required"] == ["q", "source", "target"]
    assert {"/detect", "/languages", "/health", "/classify", "/phrases"} < set(spec["paths"])
    assert "$defs" not in json.dumps(spec)
