import itertools
import multiprocessing
import os
import threading

import pytest

import smt
from smt.base.parallel import imap, run_all


def test_results_keep_their_order_when_later_pieces_finish_first():
    second_is_done = threading.Event()

    def work(piece):
        if piece == 0:
            assert second_is_done.wait(30)
        second_is_done.set()
        return piece

    with smt.use_threads(2):
        assert run_all(work, range(50)) == list(range(50))


def test_an_endless_input_is_read_only_a_little_ahead():
    pieces = itertools.count()
    with smt.use_threads(2):
        assert next(imap(str, pieces)) == "0"
    assert next(pieces) < 20


def total(numbers):
    with smt.use_threads(2):
        return sum(run_all(abs, numbers))


def test_work_inside_work_does_not_wait_for_its_own_threads():
    with smt.use_threads(2):
        assert run_all(total, [[1, 2]] * 9) == [3] * 9


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_gets_threads_of_its_own():
    assert total([1, 2]) == 3
    child = multiprocessing.get_context("fork").Process(target=total, args=[[1, 2]], daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_an_error_in_a_thread_reaches_the_caller():
    with smt.use_threads(2), pytest.raises(ZeroDivisionError):
        run_all(lambda piece: 1 / piece, [2, 1, 0])
