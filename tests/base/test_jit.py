import os
import subprocess
import sys

import pytest

INNER = "from smt.base.jit import step\n@step\ndef at(values):\n    return values[{}]\n"
OUTER = """
from smt.base.jit import kernel
from toy.inner import at
@kernel
def pick(values):
    return at(values)
"""
PROGRAM = """
import logging, numpy
logging.basicConfig(level="INFO")
from toy.outer import pick
print(pick(numpy.arange(10)[:3]))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/outer.py").write_text(OUTER)

    def run(index, **env):
        (tmp_path / "toy/inner.py").write_text(INNER.format(index))
        return subprocess.run(
            [sys.executable, "-B", "-c", PROGRAM],
            cwd=tmp_path,
            env={**os.environ, "NUMBA_BOUNDSCHECK": "0", **env},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


def test_the_cache_follows_callees_in_other_files_and_the_bounds_check_flag(run):
    first, again, edited = run(1), run(1), run(5)
    assert [first.stdout, again.stdout, edited.stdout] == ["1\n", "1\n", "5\n"]
    assert ["Compiling" in result.stderr for result in (first, again, edited)] == [
        True,
        False,
        True,
    ]
    assert "IndexError" in run(5, NUMBA_BOUNDSCHECK="1").stderr


def test_an_upgrade_may_rename_the_type_of_an_argument(run, tmp_path):
    taking_a_tuple = """
import collections
{0} = collections.namedtuple("{0}", "values")
@kernel
def unpack(box):
    return at(box.values)
def pick(values):
    return unpack({0}(values))
"""
    for name in "Old", "New":
        (tmp_path / "toy/outer.py").write_text(OUTER + taking_a_tuple.format(name))
        assert run(1).stdout == "1\n"


def test_kernels_run_where_no_folder_is_writable(run, tmp_path):
    blocked = tmp_path / "toy/__pycache__"
    blocked.write_text("a file, so that even root cannot make this folder")
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert run(2, **places).stdout == "2\n"
