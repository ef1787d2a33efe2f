"""The public API is listed, typed and documented."""

import re
from pathlib import Path

import smt

ROOT = Path(__file__).parents[1]


def test_the_api_page_lists_exactly_the_public_names():
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)", " ".join(rows))) == sorted(smt.__all__)


def test_each_public_name_has_a_docstring():
    # A dataclass or a named tuple with none is given its signature.
    docstrings = {name: getattr(smt, name).__doc__ or f"{name}(" for name in smt.__all__}
    assert [name for name, text in docstrings.items() if text.startswith(f"{name}(")] == []


def test_the_package_says_that_it_is_typed():
    assert Path(smt.__file__).with_name("py.typed").is_file()
