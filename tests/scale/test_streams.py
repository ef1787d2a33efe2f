import io
import subprocess
import tracemalloc

import numpy as np
import pytest

import smt
from smt.align import costs
from smt.aligner import chunks
from smt.text.lines import read_batches, read_lines
from smt.text.packed import Lines


@pytest.fixture(scope="module")
def trained(texts):
    return smt.Aligner.train_and_align(*texts)


def printed(text):
    return b"".join(text.printed())


def test_lines_in_the_work_folder_read_like_a_list(texts):
    wanted = [*read_lines(texts[0]), ""]
    lines, rows = Lines([*read_batches(texts[0]), [""]]), np.array([0, 1, 950, 1899, 1900])
    assert list(lines) == wanted
    assert (lines[1777], lines[::300]) == (wanted[1777], wanted[::300])
    assert list(lines.take(rows)) == [wanted[k] for k in rows]


def test_many_small_files_share_one_in_the_work_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("smt.formats.reading._MOST_IN_MEMORY", 20)
    pairs = [(f"source {k}", f"target {k}") for k in range(9)]
    for k, pair in enumerate(pairs):
        (tmp_path / f"{k}.txt").write_text(" ||| ".join(pair))
    assert smt.read_pairs(sorted(tmp_path.iterdir())) == pairs


def test_a_text_aligned_in_chunks_gives_what_it_gives_whole(texts, trained):
    aligner, whole = trained
    chunked = aligner.align_all(*texts)
    assert chunks.is_large(chunked.lines)
    assert printed(chunked) == printed(whole)
    assert np.array_equal(chunked.scores(), whole.scores())
    assert list(chunked) == list(whole)
    assert chunked.dictionary() == whole.dictionary()
    assert np.array_equal(smt.filter_pairs(chunked).keep, smt.filter_pairs(whole).keep)


def test_a_large_text_is_checked_before_any_of_it_is_aligned(texts, trained):
    source, target = map(read_lines, texts)
    with pytest.raises(smt.InputError, match="swapped"):
        trained[0].align_all(target, source)
    target[1800] = "word " * 3001
    with pytest.raises(smt.InputError, match="pair 1801 has 3,001 words"):
        trained[0].align_all(source, target)
    with pytest.raises(smt.InputError, match="pair 1801 has 3,001 words"):
        smt.Aligner.train(source, target, sample=100)
    assert trained[0].align_all(source, target, skip_long=True).scores()[1800] == -np.inf


def test_aligning_ten_times_the_text_takes_no_more_memory(texts, trained):
    def peak(times):
        files = [io.BytesIO(path.read_bytes() * times) for path in texts]
        tracemalloc.start()
        with smt.use_threads(1):
            text = trained[0].using(pretokenized=True).align_all(*files)
            assert sum(block.count(b"\n") for block in text.printed()) == 1900 * times
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)  # Whatever is loaded on first use.
    assert peak(20) < 1.2 * peak(2)


def test_an_aligner_trained_on_a_sample_aligns_every_pair(texts):
    source, target = map(read_lines, texts)
    rows = costs.sample_rows(len(source), 1000)
    _, text = smt.Aligner.train_and_align(source, target, sample=1000, keep_text=False)
    of_sample = smt.Aligner.train([source[k] for k in rows], [target[k] for k in rows])
    assert len(text) == len(source)
    assert printed(text) == printed(of_sample.align_all(source, target))


def test_a_translator_of_a_huge_corpus_trains_its_aligner_on_a_sample(texts, monkeypatch):
    whole = smt.train(*texts, preset="classic")
    monkeypatch.setattr(costs, "SAMPLE", 1500)
    sampled = smt.train(*texts, preset="classic")
    assert sampled.training["pairs"] == whole.training["pairs"]
    assert sampled.training["em_perplexity"] != whole.training["em_perplexity"]
    assert sampled.translate("彼はリンゴを食べる").text == "He eats an apple"


def test_a_saved_aligner_answers_each_line_of_a_pipe_before_the_next(cli, tmp_path):
    pairs = ["the dog ||| der hund", "the cat ||| der kater", "a dog ||| ein hund"] * 5
    smt.Aligner.train(pairs, pretokenized=True).save(tmp_path)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*cli.prefix, "align", "--model", tmp_path], text=True, **pipes
    ) as process:
        for line, links in [(pairs[0], "0-0 1-1\n"), ("", "\n"), ("dog ||| hund", "0-0\n")]:
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == links
        assert "line 4: has no |||" in process.communicate("a dog\n")[1]
    assert cli("align", "--model", tmp_path, stdin="the dog\tder hund\n" * 2) == "0-0 1-1\n" * 2
