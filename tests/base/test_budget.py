import math

import pytest

import smt
from smt.base import budget
from smt.base.budget import GB, MB, Need
from smt.base.parallel import thread_count


@pytest.mark.parametrize(
    ("size", "wanted"),
    [("2G", 2 * GB), ("1.5 gb", 1.5 * GB), ("800MiB", 800 * MB), ("1t", 1024 * GB), (GB, GB)],
)
def test_sizes(size, wanted):
    with smt.use_memory(size):
        assert budget.limit() == wanted


def test_the_default_is_a_share_of_the_machine():
    default = budget.limit()
    with smt.use_memory("75%"), smt.use_memory(None):
        assert budget.limit() == pytest.approx(default)


@pytest.mark.parametrize("size", ["", "2", "0G", "-1G", "lots", "nanG", "2G!", 0, -5, 1.5, True])
def test_what_is_not_a_size_is_refused(size):
    with pytest.raises(smt.InputError, match="such as 800M"), smt.use_memory(size):
        pass


@pytest.mark.parametrize(
    ("membership", "files", "wanted"),
    [
        ("0::/", {"memory.max": "1000"}, 1000),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "70", "memory.max": "90"}, 70),
        ("3:cpu:/x\n2:memory:/docker/1", {"memory/memory.limit_in_bytes": "500"}, 500),
        ("0::/", {"memory.max": "max"}, math.inf),
        ("", {}, math.inf),
    ],
)
def test_a_containers_limit(tmp_path, membership, files, wanted):
    for name, text in (files | {"cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n" * bool(text))
    assert budget.container_memory(tmp_path / "cgroup", tmp_path) == wanted


def test_a_stage_gets_the_threads_that_fit_or_is_refused():
    with smt.use_threads(16), smt.use_memory("10G"):
        with budget.room_for(Need(4 * GB, GB)):
            assert thread_count() == 5
        with budget.room_for(Need(GB, MB)):
            assert thread_count() == 16
        with budget.holding(5 * GB), pytest.raises(smt.InputError, match=r"--memory 10\.2G"):
            budget.require(Need(GB), Need(4 * GB, GB))
