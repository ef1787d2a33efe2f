"""The package works when it is installed far from the checkout, with no extras.

Each environment compiles every kernel afresh, so two of them share out the cases: a wheel on the
oldest Python, and a git URL on the newest, made read-only. Both routes install the same pure wheel.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Root ignores file modes unless it gives up this capability.
OBEYING_MODES = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")

NEEDING_EXTRAS = [
    ("ja", "train sample/train.ja sample/train.en -o unmade"),
    ("formats", "train de.po --source-language en -o unmade"),
    ("serve", "serve model --port 0"),
    ("cluster", "lm train sample/train.en -o unmade --cluster unused"),
]

pytestmark = pytest.mark.skipif(
    not os.environ.get("SMT_TEST_INSTALL"), reason="set SMT_TEST_INSTALL to download and install"
)


class Installation:
    """A new virtual environment, and a user who has nothing else but an empty home."""

    def __init__(self, folder, version):
        self.root, self.home, self.prefix = folder / "env", folder / "home", ()
        self.home.mkdir()
        subprocess.run([find_python(version), "-m", "venv", self.root], check=True)
        self.package = self.root / f"lib/python{version}/site-packages/smt"

    def install(self, requirement):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run([self.root / "bin/pip", "install", "-q", requirement], env=env, check=True)

    def run(self, *command, typed=""):
        return subprocess.run(
            [*self.prefix, *command],
            cwd=self.home,
            env={"HOME": str(self.home), "PATH": f"{self.root / 'bin'}:{os.environ['PATH']}"},
            input=typed,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def smt(self, arguments, typed=""):
        result = self.run("smt", *arguments.split(), typed=typed)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def write(self, name, text):
        (self.home / name).write_text(text, encoding="utf-8")


def find_python(version):
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    name = f"python{version}"
    for python in (shutil.which(name), *sorted(pyenv.glob(f"versions/{version}.*/bin/{name}"))):
        # A pyenv shim is on PATH even where it refuses to run.
        if python and subprocess.run([python, "-V"], capture_output=True).returncode == 0:
            return python
    pytest.skip(f"Python {version} is neither on PATH nor in pyenv")


def backwards(text):
    """A language that needs no extra: English with each word spelt from its end."""
    return re.sub(r"[a-z]+", lambda word: word[0][::-1], text.lower())


def check_the_main_jobs(user):
    user.smt("corpus get sample")
    for part in ("train", "test"):
        user.write(f"{part}.source", backwards((user.home / f"sample/{part}.en").read_text()))

    user.smt("train train.source sample/train.en -o model")
    assert user.smt("decode model", backwards("He eats an apple.\n")) == "He eats an apple.\n"
    user.smt("decode model test.source -o output.en")
    assert json.loads(user.smt("evaluate output.en sample/test.en --json"))["bleu"] > 80

    user.smt("align train.source sample/train.en --save aligner")
    assert user.smt("align --model aligner", "elppa eh ||| he apple\n") == "0-1 1-0\n"

    user.write("mail.csv", "text,kind\nwin free cash now,spam\nsee you at lunch,ham\n")
    user.smt("classify train mail.csv -o spam --label kind --kind text=text")
    assert user.smt("classify predict spam", "free cash\nlunch\n") == "spam\nham\n"


def check_that_extras_are_named(user):
    user.write("de.po", 'msgid "dog"\nmsgstr "Hund"\n')
    for extra, arguments in NEEDING_EXTRAS:
        result = user.run("smt", *arguments.split())
        assert result.returncode == 1, arguments
        assert "Traceback" not in result.stderr
        assert f'pip install ".[{extra}]"' in result.stderr.splitlines()[-1]


def check_japanese(user, requirement):
    user.install(requirement)
    user.smt("train sample/train.ja sample/train.en -o ja-en")
    assert user.smt("decode ja-en", "彼はリンゴを食べる\n") == "He eats an apple\n"


def check_the_files(user):
    assert (user.package / "py.typed").is_file()
    assert (user.package / "__init__.pyi").is_file()
    (licence,) = user.package.parent.glob("noisy_smt-*.dist-info/licenses/LICENSE")
    assert licence.read_text().startswith("MIT License")
    result = user.run("python", "-c", "from smt import *")
    assert result.returncode == 0, result.stderr


def test_a_wheel_on_the_oldest_python(tmp_path):
    user = Installation(tmp_path, "3.14")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    user.install(wheel)
    check_the_files(user)
    check_the_main_jobs(user)
    check_that_extras_are_named(user)
    assert '".[ja]"' in user.run("smt", "evaluate", *["sample/test.ja"] * 2).stderr
    check_japanese(user, f"{wheel}[ja]")


def test_a_read_only_install_from_git_on_the_newest_python(tmp_path, request):
    user = Installation(tmp_path, "3.15")
    user.install(f"noisy-smt @ git+{ROOT.as_uri()}")
    request.addfinalizer(lambda: subprocess.run(["chmod", "-R", "u+w", user.root], check=True))
    subprocess.run(["chmod", "-R", "a-w", user.root], check=True)
    if os.geteuid() == 0 and shutil.which("setpriv"):
        user.prefix = OBEYING_MODES
    if user.run("test", "!", "-w", user.package).returncode != 0:
        pytest.skip("this user cannot be made to obey file modes")

    check_the_files(user)
    check_the_main_jobs(user)
    check_that_extras_are_named(user)
    assert not list(user.package.rglob("*.nbi"))
    assert list(user.home.rglob("*.nbi")), "the kernels should be cached in the user's home"

    subprocess.run(["chmod", "-R", "u+w", user.root], check=True)
    check_japanese(user, f"noisy-smt[ja] @ git+{ROOT.as_uri()}")
    assert "Python 3.14" in user.run("smt", "evaluate", *["sample/test.ja"] * 2).stderr
