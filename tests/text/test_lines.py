import gzip
import lzma

import pytest

from smt import InputError
from smt.text import lines
from smt.text.lines import read_lines
from smt.text.parallel import read_parallel

CLEAN = ["één\u2028twee", "", "a\rb\x85c\fd", "最後"]
TEXT = "\n".join(CLEAN) + "\n"


@pytest.mark.parametrize("block", [1, 3, 1 << 20])
@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("plain", TEXT.encode(), "utf-8"),
        ("no-final-newline", TEXT[:-1].encode(), "utf-8"),
        ("windows", TEXT.replace("\n", "\r\n").encode("utf-8-sig"), "utf-8"),
        ("joined", TEXT.replace("最", "\ufeff最").encode(), "utf-8"),
        ("wide", TEXT.encode("utf-16"), "utf-16"),
        ("packed.gz", gzip.compress(TEXT.encode(), mtime=0), "utf-8"),
        ("packed.xz", lzma.compress(TEXT.encode()), "utf-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_form_gives_the_clean_lines(tmp_path, monkeypatch, name, content, encoding, block):
    monkeypatch.setattr(lines, "_BLOCK_BYTES", block)
    (tmp_path / name).write_bytes(content)
    assert read_lines(tmp_path / name, encoding) == CLEAN


def test_strings_are_one_line_each():
    assert read_lines(["\ufeffa\r\n", "b\nc", ""]) == ["a", "b c", ""]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("latin", b"ok\nok\ncaf\xe9\n", r"latin, line 3: not utf-8 text.*--encoding"),
        ("wide", "ab\n".encode("utf-16-le"), "UTF-16"),
        ("mac", b"one\rtwo\r", "CR alone"),
        ("long", b"ok\n" + b"x" * 2_000_000, "line 2: longer than the limit"),
        ("cut.gz", gzip.compress(b"text\n" * 99)[:-9], "cut short"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_unreadable_files_are_explained(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_lines(tmp_path / name)


def test_spare_blank_lines_on_one_side_do_not_count():
    assert read_parallel(["a", "b", "", " "], ["x", "y"]) == (["a", "b"], ["x", "y"])
    assert read_parallel(["a", ""], ["x", "y", ""]) == (["a", ""], ["x", "y"])
    with pytest.raises(InputError, match="has 3 and the target has 2"):
        read_parallel(["a", "", "c"], ["x", "y"])
