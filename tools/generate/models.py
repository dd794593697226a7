"""The models that generation needs, loaded once per process."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from lemminflect import getAllInflections
from spacy.language import Language
from wordfreq import zipf_frequency

from clozebot.tools.devices import Backend, Device
from clozebot.tools.generate import spacy_pipeline
from clozebot.tools.generate.closed_sets import CLOSED_SETS
from clozebot.tools.generate.lexicon import Kind, distractor_words, level
from clozebot.tools.generate.sites import Site
from clozebot.tools.generate.slots import VERB_FORM
from clozebot.tools.generate.spacy_pipeline import shared_pipeline, unit_vectors
from clozebot.tools.mlm import EntailmentModel, MaskedLM, Scores
from clozebot.tools.mlm.files import is_cached
from clozebot.tools.models import CHECKER, ENTAILMENT, PROPOSER, entailment_model, masked_lms, once
from clozebot.tools.progress import Progress, silent


class Pool(NamedTuple):
    """The possible distractors for one kind of gap."""

    words: list[str]
    lemmas: list[str]
    """In a closed set, their meanings."""
    levels: list[float]
    zipfs: Scores
    vectors: Scores


@dataclass(frozen=True)
class Models:
    nlp: Language
    proposer: MaskedLM
    checker: MaskedLM
    entailment: EntailmentModel
    pools: dict[Kind, Pool]

    def can_score(self, word: str) -> bool:
        return self.proposer.is_single_token(word) and self.checker.is_single_token(word)

    def pool_for(self, site: Site) -> Pool:
        """It is empty for a kind of word that never opens a sentence as a gap."""
        if site.kind.name != VERB_FORM:
            return self.pools.get(site.kind) or _pool({}, self.nlp)
        forms = {form for found in getAllInflections(site.lemma, "VERB").values() for form in found[:1]}
        return _pool({form: form for form in sorted(forms - {site.key}) if self.can_score(form)}, self.nlp)

    def stand_ins(self, site: Site, option: str) -> list[str]:
        """The words whose chances add up to the option's."""
        group = site.closed_set.groups[option.lower()] if site.closed_set else []
        return list(filter(self.can_score, (_cased(word, site.kind) for word in group))) or [option]


def missing_models(device: Device = None) -> list[str]:
    """Those that `load_models` would have to download."""
    is_local = not isinstance(device, Backend)
    missing = [name for name in (PROPOSER, CHECKER, ENTAILMENT) if not is_cached(name, with_weights=is_local)]
    return missing if spacy_pipeline.is_present() else [*missing, spacy_pipeline.NAME]


def load_models(device: Device = None, progress: Progress = silent) -> Models:
    """Download what is missing and load it, or return what an earlier call loaded. Raises ModelError."""
    return once("generation", device, lambda: _load(device, progress))


def _load(device: Device, progress: Progress) -> Models:
    nlp = shared_pipeline(progress)
    models = Models(nlp, *masked_lms(device, progress), entailment_model(device, progress), {})
    for kind, lemma_by_word in distractor_words(models.can_score).items():
        models.pools[kind] = _pool(lemma_by_word, nlp)
    for name, closed in CLOSED_SETS.items():
        for kind in (Kind(name, True), Kind(name, False)):
            # Inside a sentence, "I" would be the lone capital.
            words = [word for word in closed.distractors if kind.is_capitalised or word != "i"]
            words = [word for word in words if any(models.can_score(_cased(w, kind)) for w in closed.groups[word])]
            models.pools[kind] = _pool({_cased(word, kind): closed.meaning(word) for word in words}, nlp)
    return models


def _cased(word: str, kind: Kind) -> str:
    return word.capitalize() if kind.is_capitalised or word == "i" else word


def _pool(lemma_by_word: dict[str, str], nlp: Language) -> Pool:
    words, lemmas = list(lemma_by_word), list(lemma_by_word.values())
    zipfs = np.array([zipf_frequency(word, "en") for word in words], np.float32)
    return Pool(words, lemmas, [level(word.lower()) for word in words], zipfs, unit_vectors(nlp.vocab, words))
