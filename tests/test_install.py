"""The package works when it is installed far from the checkout."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.skipif(
    not os.environ.get("SMT_TEST_INSTALL"), reason="set SMT_TEST_INSTALL to download and install"
)


def from_wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, ROOT], check=True)
    return f"{next(folder.glob('*.whl'))}[ja]"


def from_git(folder):
    # Older pips refuse a URL with no host.
    return f"noisy-smt[ja] @ git+{ROOT.as_uri().replace('://', '://localhost')}"


@pytest.mark.parametrize("requirement", [from_wheel, from_git])
def test_an_installed_copy_trains_and_decodes_the_sample(tmp_path, requirement):
    def run(program, *arguments, typed=""):
        command = [tmp_path / "env/bin" / program, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, input=typed.encode()).decode()

    venv.create(tmp_path / "env", with_pip=True)
    run("pip", "install", "--quiet", requirement(tmp_path))
    run("smt", "corpus", "get", "sample")
    run("smt", "train", "sample/train.ja", "sample/train.en", "-o", "model", "--preset", "classic")
    assert run("smt", "decode", "model", typed="彼はリンゴを食べる\n") == "He eats an apple\n"
