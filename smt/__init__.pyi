"""The public API. Each name is imported on first use, and `__all__` is made from this list."""

from .align.ibm import IbmModel as IbmModel
from .aligner.aligned import AlignedText as AlignedText
from .aligner.aligner import Aligner as Aligner
from .aligner.alignment import Alignment as Alignment
from .aligner.evaluation import evaluate_links as evaluate_links
from .aligner.filtering import filter_pairs as filter_pairs
from .base.errors import InputError as InputError
from .base.errors import MissingExtraError as MissingExtraError
from .base.errors import ModelError as ModelError
from .base.errors import SmtError as SmtError
from .base.parallel import use_threads as use_threads
from .channels.counts import BagChannel as BagChannel
from .channels.explicit import FunctionChannel as FunctionChannel
from .channels.explicit import TableChannel as TableChannel
from .channels.words import word_channel as word_channel
from .classify.classifier import Classifier as Classifier
from .classify.clustering import cluster as cluster
from .classify.documents import Lsi as Lsi
from .classify.documents import TextFeatures as TextFeatures
from .classify.files import TableFile as TableFile
from .classify.weighting import tfidf as tfidf
from .correct.corrector import Correction as Correction
from .correct.corrector import Corrector as Corrector
from .estimation import estimate as estimate
from .estimation import estimate_bernoulli as estimate_bernoulli
from .lm.ngram import NgramModel as NgramModel
from .lm.table import TablePrior as TablePrior
from .loading import load as load
from .metrics import Comparison as Comparison
from .metrics import Evaluation as Evaluation
from .metrics import compare as compare
from .metrics import evaluate as evaluate
from .model.hypothesis import Hypothesis as Hypothesis
from .model.noisy_channel import NoisyChannel as NoisyChannel
from .search.beam import BeamSearch as BeamSearch
from .tag.tagger import Tagger as Tagger
from .tag.tagger import Tagging as Tagging
from .text.download import get_corpus as get_corpus
from .text.languages import language_of as language_of
from .text.orthography import Orthography as Orthography
from .text.parallel import read_parallel as read_parallel
from .translate.training import train as train
from .translate.translation import Translation as Translation
from .translate.translator import Translator as Translator

__version__: str
