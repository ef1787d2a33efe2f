"""sacreBLEU's metrics, set up for the language of the references."""

from collections.abc import Sequence
from typing import Any

from smt.base.errors import InputError, MissingExtraError
from smt.text.languages import UNSPACED_SCRIPTS, language_of, unspaced_language
from smt.text.lines import Text

NAMES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}
# sacreBLEU's other tokenisers download models or need packages that we do not install.
TOKENIZERS = ("13a", "intl", "none", "char", "zh", "ja-mecab")

_SEGMENTERS = {**dict.fromkeys(UNSPACED_SCRIPTS, "char"), "zh": "zh", "ja": "ja-mecab"}


def default_tokenizer(language: str | None, reference: Text, lines: Sequence[str]) -> str:
    """13a, unless the flag, the reference's name or its script says that words have no spaces."""
    if language is not None:
        return _SEGMENTERS.get(language, "13a")
    hints = (language_of(reference), unspaced_language(lines))
    return next((_SEGMENTERS[hint] for hint in hints if hint in _SEGMENTERS), "13a")


def make_scorers(
    references: list[list[str]], tokenizer: str, lowercase: bool, ter: bool
) -> dict[str, Any]:
    from sacrebleu import CHRF, TER

    bleu = _bleu(references, tokenizer, lowercase)
    scorers = {"bleu": bleu, "chrf": CHRF(lowercase=lowercase, references=references)}
    if ter:
        spaced = tokenizer not in _SEGMENTERS.values()
        scorers["ter"] = TER(references=references) if spaced else _segmented_ter(references, bleu)
    return scorers


def _bleu(references: list[list[str]], tokenizer: str, lowercase: bool) -> Any:
    from sacrebleu import BLEU

    if tokenizer not in TOKENIZERS:
        raise InputError(f"the tokenizer must be one of {', '.join(TOKENIZERS)}, not {tokenizer!r}")
    try:
        # `force` silences a warning about tokenised text whose advice is not for our users.
        return BLEU(lowercase=lowercase, force=True, tokenize=tokenizer, references=references)
    except RuntimeError as error:  # Which is how sacreBLEU says that MeCab is missing.
        raise MissingExtraError("scoring Japanese", "ja") from error


def _segmented_ter(references: list[list[str]], bleu: Any) -> Any:
    """TER over BLEU's words. Its own support for Asian text leaves kana and Thai uncut."""
    from sacrebleu import TER

    class SegmentedTER(TER):
        def _preprocess_segment(self, sentence: str) -> str:
            return super()._preprocess_segment(bleu.tokenizer(sentence))

    scorer = SegmentedTER(references=references)
    scorer.tokenizer_signature = bleu.tokenizer_signature
    return scorer
