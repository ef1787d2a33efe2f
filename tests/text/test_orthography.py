import subprocess
import sys
import unicodedata
from itertools import accumulate, pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from smt.base import storage
from smt.base.parallel import run_all, use_threads
from smt.text.languages import language_of
from smt.text.lines import read_lines
from smt.text.orthography import Orthography

CASED = [
    "The dog saw Tom and the cat.",
    "Tom said that I like the iPhone.",
    "He gave us a dog, and he left the US.",
    "Why? She knows why, and she left.",
    "The cat is called Cat.",
]
ENGLISH, _ = Orthography.train(CASED, "en", False)
AWKWARD = st.lists(
    st.sampled_from(
        [
            *"aB1.,!?'’\"„“()«»|&<>@#-/$",
            *" \t\u3000\xa0\0\xad\u200b\u200d\u0301ｶﾞ１の彼。「」ไก่👩कि्ﬁ㍿",
            *["The", "Mr.", "www.", "http://", "DOTMULTI", "@-@", "<s>", "...", "'s", "たべる"],
        ]
    )
    | st.characters(exclude_characters="\n"),
    max_size=25,
).map("".join)


def words(orthography, line):
    return [word for segment in orthography.read(line) for word in segment.words]


def round_trip(orthography, line):
    segments = orthography.read(line)
    return orthography.join([orthography.write(s.words, [-1] * len(s.words), s) for s in segments])


@pytest.mark.parametrize(
    ("language", "line", "tokens"),
    [
        ("en", "I don't know O'Brien's dog.", "I don 't know O'Brien 's dog ."),
        ("en", "Mr. Smith left the U.S. in May.", "Mr. Smith left the U.S. in May ."),
        ("en", "So do I.", "So do I ."),
        ("en", "Pay $1,000 (3.14%) at 10:30!", "Pay $ 1,000 ( 3.14 % ) at 10:30 !"),
        ("en", "See https://a.org/b_(c)?d=1&e#f.", "See https://a.org/b_(c)?d=1&e#f ."),
        ("en", "Ask (a.b+c@d-e.org), or example.com.", "Ask ( a.b+c@d-e.org ) , or example.com ."),
        ("en", "a | b ||| <s> </s> &amp; [NULL]", "a | b ||| <s> </s> &amp; [ NULL ]"),
        ("en", "AT&T and/or C++ DOTMULTI...", "AT&T and / or C++ DOTMULTI ..."),
        ("en", "He says 'no' to the boys' plan.", "He says ' no ' to the boys ' plan ."),
        ("en", "He said, “Go.”", "He said , “ Go . ”"),
        ("en", "Hi 👩🏽‍🚀 🇯🇵 1️⃣!", "Hi 👩🏽‍🚀 🇯🇵 1️⃣ !"),
        ("fr", "L'homme dit « oui » à l'école !", "L' homme dit « oui » à l' école !"),
        ("de", "Wie geht's am 3. Mai, z.B. hier?", "Wie geht's am 3 . Mai , z.B. hier ?"),
        ("de", "Ein „Stopp“-Schild für 5 € »neu«.", "Ein „ Stopp “ -Schild für 5 € » neu « ."),
        ("es", "¿Qué? ¡Sí!", "¿ Qué ? ¡ Sí !"),
        ("hi", "मैं हिन्दी बोलता हूँ।", "मैं हिन्दी बोलता हूँ ।"),
        ("ta", "நான் தமிழ் பேசுகிறேன்.", "நான் தமிழ் பேசுகிறேன் ."),
        (None, "그는 사과를 먹는다.", "그는 사과를 먹는다 ."),
        ("ja", "彼はリンゴを食べる。", "彼 は リンゴ を 食べる 。"),
        ("ja", "New Yorkで3.14とhttp://a.jp/bを見る", "New York で 3.14 と http://a.jp/b を 見る"),
        ("ja", "「OK」。", "「 OK 」 。"),
        ("zh", "OK。", "OK 。"),
        ("zh", "他用iPhone拍照。", "他 用 iPhone 拍 照 。"),
        ("th", "กินน้ำ", "กิ น น้ำ"),
    ],
)
def test_text_is_tokenized_and_restored(language, line, tokens):
    orthography = Orthography(language)
    assert words(orthography, line) == tokens.split()
    assert round_trip(orthography, line) == line


@pytest.mark.parametrize(
    ("language", "typed", "usual"),
    [
        ("fr", unicodedata.normalize("NFD", "L'été à Noël."), "L'été à Noël."),
        ("fr", "l’homme", "l'homme"),
        ("en", "don’t\xa0 ﬁ\xadnd\t\u200b it", "don't find it"),
        ("ja", "ﾘﾝｺﾞを１２個？", "リンゴを12個?"),
        ("ja", unicodedata.normalize("NFD", "リンゴが好きです"), "リンゴが好きです"),
    ],
)
def test_variants_are_looked_up_alike_and_keep_their_surfaces(language, typed, usual):
    orthography = Orthography(language)
    assert words(orthography, typed) == words(orthography, usual)
    surfaces = orthography.read(typed)[0].surfaces
    assert "".join(surfaces) == "".join(typed.replace("\u200b", "").split())


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. J. Smith came.", "Did he?!", "So did I.", '"Why?" he asked.']),
        ("en", ['"Go. Now."', "(He went.)", "1) See No. 5 and wait... OK."]),
        ("en", ["a dog runs.", "a cat sleeps."]),
        ("de", ["Er kam am 3. Mai.", "Sie nicht."]),
        ("ja", ["雨だ。", "「行く。待て。」と言った。", "本当？", "Tomが来た。"]),
        ("zh", ["他来了！", "你好。"]),
    ],
)
def test_a_paragraph_is_read_sentence_by_sentence(language, sentences):
    orthography = Orthography(language)
    line = orthography.join(sentences)
    assert [line[s.spans[0][0] : s.spans[-1][1]] for s in orthography.read(line)] == sentences


@pytest.mark.parametrize("line", ["", " \t", "\u200b"])
def test_a_blank_line_has_no_sentences(line):
    assert ENGLISH.read(line) == []
    assert list(ENGLISH.encode([line])) == [[]]


@pytest.mark.parametrize(
    ("line", "truecased"),
    [
        ("The dog left. He saw Tom.", "the dog left . he saw Tom ."),
        ('"Tom left."', '" Tom left . "'),
        ("US dog", "US dog"),
        ("J. Cat saw Tom. Cat left.", "J . Cat saw Tom . cat left ."),
        ("i saw THE DOG and tom", "I saw the dog and Tom"),
        ("Zebras like COVID", "Zebras like COVID"),
    ],
)
def test_truecasing(line, truecased):
    assert words(ENGLISH, line) == truecased.split()


@pytest.mark.parametrize(
    ("source", "target", "text"),
    [
        ("Der Hund", "the dog . he left", "The dog. He left"),
        ("der Hund", "the dog", "the dog"),
        ("犬だよ", '" why ? " he said', '"Why?" he said'),
        ("3 Hunde", "the dog", "The dog"),
        ("Das Handy", "iPhone", "iPhone"),
        ("Das", "", ""),
    ],
)
def test_the_first_capital_follows_the_source(source, target, text):
    (segment,) = Orthography().read(source)
    assert ENGLISH.write(target.split(), [-1] * len(target.split()), segment) == text


def test_lower_case_training_text_gives_lower_case_output():
    lower, _ = Orthography.train([line.lower() for line in CASED], "en", False)
    assert round_trip(lower, "The dog saw Tom.") == "the dog saw tom."
    (segment,) = lower.read("the dog")
    assert ENGLISH.write(["the", "dog"], [-1, -1], segment) == "The dog"


def test_copied_tokens_keep_their_form_and_spacing():
    (segment,) = Orthography("en").read("Get npm x=１２ ( y")
    copies = segment.surfaces[1:]
    text = ENGLISH.write([*copies, "."], [*range(1, len(copies) + 1), -1], segment)
    assert text == "npm x=１２ ( y."


@pytest.mark.parametrize(
    "line", ["本当？（はい！）", "L’homme n’a qu’un ‘chien’.", "L'homme n'a qu'un 'chien'."]
)
def test_marks_are_written_as_the_training_text_types_them(line):
    orthography, _ = Orthography.train([line], "fr" if "homme" in line else None, False)
    assert round_trip(orthography, line) == line


def test_pretokenized_text_is_only_split():
    line = "The  ｶﾞ don’t.\u3000Go."
    orthography, corpus = Orthography.train([line, ""], "ja", True)
    (segment,) = orthography.read(line)
    assert list(corpus) == [line.split(), []]
    assert segment.words == [line[start:end] for start, end in segment.spans] == line.split()
    assert orthography.join([orthography.write(["a", "."], [-1, -1], segment), "b"]) == "a . b"


def test_unspaced_text_is_segmented_with_no_language_given():
    japanese, corpus = Orthography.train(["彼はリンゴを食べる", "東京大学"], None, False)
    assert japanese.language == "ja"
    assert corpus[0] == words(Orthography(), "彼はリンゴを食べる")
    assert corpus[0] == ["彼", "は", "リンゴ", "を", "食べる"]
    assert words(Orthography(), "他吃苹果") == list("他吃苹果")


@pytest.mark.parametrize("line", ["彼は本を読む" * 10_000, "あ" + "ﷺ" * 5000, "a." * 20_000])
def test_very_long_chunks_lose_nothing(line):
    assert "".join(words(Orthography("ja"), line)) == line


@pytest.mark.parametrize("language", [None, "en", "fr", "cs", "ja", "zh"])
@given(lines=st.lists(AWKWARD, max_size=3))
def test_training_encoding_and_reading_agree(language, lines):
    orthography, corpus = Orthography.train(lines, language, False)
    assert list(corpus) == list(orthography.encode(lines))
    assert list(corpus) == [words(orthography, line) for line in lines]
    assert list(ENGLISH.encode(lines)) == [words(ENGLISH, line) for line in lines]


@pytest.mark.parametrize("language", [None, "fr", "cs", "ja"])
@given(line=AWKWARD)
def test_any_line_is_cut_between_clusters_and_can_be_written(language, line):
    orthography = Orthography(language)
    edges = {0, *accumulate(map(len, regex.findall(r"\s|\X", line)))}
    for segment in orthography.read(line):
        assert segment.surfaces == [line[start:end] for start, end in segment.spans]
        assert all(start in edges and start < end for start, end in segment.spans)
        assert all(left[1] <= right[0] for left, right in pairwise(segment.spans))
        written = orthography.write(segment.words, [-1] * len(segment.words), segment)
        assert written.replace(" ", "") == "".join(segment.words)
        copy = orthography.write(segment.surfaces, list(range(len(segment.words))), segment)
        assert copy.replace(" ", "") == "".join(segment.surfaces)


def test_threads_share_one_orthography(sample):
    japanese, corpus = Orthography.train(read_lines(sample / "dev.ja"), "ja", False)
    with use_threads(4):
        read = run_all(lambda line: words(japanese, line), read_lines(sample / "dev.ja"))
    assert read == list(corpus)


def test_saving_and_loading(tmp_path):
    storage.save(tmp_path, "orthography", ENGLISH.to_record())
    loaded = storage.load(tmp_path, {"orthography": Orthography.from_record})
    assert loaded.language == "en"
    assert words(loaded, "The dog saw tom.") == ["the", "dog", "saw", "Tom", "."]
    assert round_trip(loaded, CASED[3]) == CASED[3]


def run_python(script):
    command = [sys.executable, "-X", "utf8", "-c", script]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_japanese_without_the_extra_names_it():
    result = run_python(
        "import sys; sys.modules['sudachipy'] = None\n"
        "from smt.text.orthography import Orthography\n"
        "Orthography().read('彼はリンゴを食べる')"
    )
    assert "MissingExtraError: splitting Japanese into words needs the ja extra" in result.stderr


def test_pretokenized_text_imports_no_text_library():
    result = run_python(
        "import sys; from smt.text.orthography import Orthography\n"
        "side, _ = Orthography.train(['a b'], None, True)\n"
        "side.write(['a'], [-1], side.read('a')[0])\n"
        "print({'sacremoses', 'sudachipy', 'regex', 'langcodes'} & set(sys.modules))"
    )
    assert result.stdout == "set()\n"


@pytest.mark.parametrize("name", ["train.en.gz", "train.de.gz", "train.fr.gz"])
def test_real_text_survives_a_round_trip(data, name):
    lines = [" ".join(line.split()) for line in read_lines(data / "multi30k/raw" / name)]
    orthography, _ = Orthography.train(lines, language_of(name), False)
    restored = [round_trip(orthography, line) == line for line in lines[::10]]
    assert sum(restored) > 0.99 * len(restored)
