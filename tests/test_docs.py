"""The `sh` and `python` blocks of the manual run, page by page, in a scratch folder.

A page's blocks share the folder and Python's names. A `text` block straight after one is what it
prints. Only what the three patterns below match does not run as it stands.
"""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from smt.text.catalogue import find_entry

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# A block under `<!-- not run: REASON -->` is left out.
BLOCK = re.compile(
    r"(?P<excuse>^<!-- not run: .+ -->\n+)?^```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$"
    r"(\n```text\n(?P<output>(?s:.*?))^```$)?",
    re.MULTILINE,
)
# So is a line that installs, measures, or needs a server or a program that may be missing.
LEFT_OUT = re.compile(r"^(pip|make|git|curl|dask) |scripts/benchmark\.py|\b(moses2|msgfmt) -")
# A command that would download, serve for ever or join a cluster has only its options checked.
ONLY_PARSED = re.compile(r"^smt (corpus get (?!sample)|serve |.* --cluster )")

pytestmark = pytest.mark.skipif(
    not os.environ.get("SMT_TEST_DOCS"), reason="set SMT_TEST_DOCS to run the manual's examples"
)


def runnable(line):
    if ONLY_PARSED.search(line):
        return re.sub(r"\s*( #.*)?$", " --help", line, count=1)
    return "" if LEFT_OUT.search(line) else line


def run_shell(code):
    script = "\n".join(map(runnable, code.replace("\\\n", "").splitlines()))
    subprocess.run(["bash", "-euxo", "pipefail", "-c", script], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run(page, request, tmp_path, monkeypatch, capfd):
    text = page.read_text(encoding="utf-8")
    for folder in ("corpora", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    if "multi30k/train" in text:
        copy_multi30k(request.getfixturevalue("data"), tmp_path / "multi30k")
        # The networks take minutes on it.
        text = re.sub(r'(--preset |preset=")best', r"\1standard", text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    names = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        assert block["language"] in ("sh", "python", "text", "toml", "json", ""), block[0]
        if block["excuse"]:
            continue
        capfd.readouterr()
        if block["language"] == "sh":
            run_shell(block["code"])
        elif block["language"] == "python":
            lines_before = "\n" * text.count("\n", 0, block.start("code"))
            exec(compile(lines_before + block["code"], page, "exec"), names)
        if block["output"]:
            assert capfd.readouterr().out == block["output"]


def copy_multi30k(data, folder):
    """What `smt corpus get multi30k` leaves."""
    folder.mkdir()
    for name, remote in find_entry("multi30k").files.items():
        packed = data / "multi30k/raw" / Path(remote.url).name
        (folder / name).write_bytes(gzip.decompress(packed.read_bytes()))
