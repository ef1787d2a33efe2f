"""Japanese words, according to the Sudachi analyser, which works without the GIL."""

import functools
import json
import re
import threading
from typing import Any

from smt.base.errors import MissingExtraError

# Sudachi refuses 48 kB of input, or 64 kB after its own normalising, which can grow a character
# to 33 bytes. Stopping at each full stop also makes a sentence's words its own affair.
_PIECE = re.compile(r"[^。!?]{1,1000}[。!?]?|.")
# The default plug-ins would also make one word of a name and its reading in brackets.
_SETTINGS = {"inputTextPlugin": [{"class": "com.worksap.nlp.sudachi.DefaultInputTextPlugin"}]}

_this_thread = threading.local()
_opening = threading.Lock()


def words(text: str) -> list[str]:
    """The words of a text that holds no white space. Together they spell it."""
    # An analysis prints as its words. Asking for each word would hold the GIL far longer.
    return " ".join(map(str, map(_analyser().tokenize, _PIECE.findall(text)))).split()


def _analyser() -> Any:
    """An analyser may not be shared between threads. The dictionary may."""
    if not hasattr(_this_thread, "analyser"):
        with _opening:
            # Mode A gives the shortest units, which a small corpus is likeliest to have seen.
            _this_thread.analyser = _dictionary().tokenizer("A", fields=set())
    return _this_thread.analyser


@functools.cache
def _dictionary() -> Any:
    try:
        import sudachipy

        return sudachipy.Dictionary(config=json.dumps(_SETTINGS))
    except ImportError as error:
        raise MissingExtraError("splitting Japanese into words", "ja") from error
