"""Masked-LM scoring: how likely is each option in each blank? Imports without spaCy or torch."""

from clozebot.tools.mlm.entailment import EntailmentModel, Verdict
from clozebot.tools.mlm.model import Blank, MaskedLM, Query
from clozebot.tools.mlm.opening import load_entailment_model, load_masked_lm
from clozebot.tools.mlm.rows import Scores

__all__ = [
    "Blank",
    "EntailmentModel",
    "MaskedLM",
    "Query",
    "Scores",
    "Verdict",
    "load_entailment_model",
    "load_masked_lm",
]
