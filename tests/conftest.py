import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest

# Seeded and quick. There is no deadline, as a first call may compile.
hypothesis.settings.register_profile(
    "smt",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("smt")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("SMT_DATA"):
        pytest.skip("SMT_DATA does not name a folder of real corpora")
    return Path(os.environ["SMT_DATA"]).resolve()


@pytest.fixture(scope="session")
def sample():
    """The folder of the Japanese-English sample."""
    return ROOT / "corpora" / "sample"


class Command:
    """Runs `smt` in a process of its own, as a user does."""

    prefix = (sys.executable, "-m", "smt.cli")

    def run(self, *arguments, stdin=b"", env=None):
        result = subprocess.run(
            [*self.prefix, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env={**os.environ, **(env or {})},
            check=False,
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def __call__(self, *arguments, **options):
        """Standard output of a command that must succeed."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def error(self, *arguments, **options):
        """The one-line message of a command that must fail."""
        result = self.run(*arguments, **options)
        assert result.returncode > 0, result.stdout
        message = result.stderr.splitlines()[-1]
        assert message.startswith("Error: "), result.stderr
        return message


@pytest.fixture(scope="session")
def cli():
    return Command()
