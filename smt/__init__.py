"""Statistical translation, and whatever else came through a noisy channel.

model = smt.train("train.de", "train.en")
translations = model.translate_all("test.de")
print(smt.evaluate(translations, "test.en"))
"""

import lazy_loader

__version__ = "0.2.0"

# The names are listed in __init__.pyi. `smt --help` must not wait for NumPy and Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
