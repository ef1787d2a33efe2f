"""Train a word-for-word translator step by step, as `smt train --preset classic` does.

python scripts/train.py corpora/sample/train.ja corpora/sample/train.en 彼はリンゴを食べる
"""

import click

import smt


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True))
@click.argument("target", type=click.Path(exists=True))
@click.argument("sentences", nargs=-1)
@click.option("-o", "--output", help="Folder to save the model in.")
def main(source: str, target: str, sentences: tuple[str, ...], output: str | None) -> None:
    # Text becomes words. The source is what we observe; its translation is what was hidden.
    source_lines, target_lines = smt.read_parallel(source, target)
    reader, observed = smt.Orthography.train(source_lines, smt.language_of(source), False)
    writer, hidden = smt.Orthography.train(target_lines, smt.language_of(target), False)

    # The channel P(x | t): EM finds which words belong together, and the tables count them.
    channel = smt.word_channel(observed, hidden)

    # The prior P(t): what the target language looks like.
    prior = smt.NgramModel.train(hidden, order=3)

    # Decoding is argmax P(x | t) P(t).
    translator = smt.Translator(smt.NoisyChannel(prior, channel), reader, writer)
    for sentence in sentences:
        for guess in translator.nbest(sentence, 3):
            log_prior = guess.features["prior"]
            log_channel = guess.score - log_prior
            print(f"{guess.text}\tlog P(x|t) = {log_channel:.1f}\tlog P(t) = {log_prior:.1f}")
    if output:
        translator.save(output)


if __name__ == "__main__":
    main()
