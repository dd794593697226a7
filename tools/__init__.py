"""clozebot's tools as a library. Importing it loads no model. docs/generate.md has examples."""

from clozebot.tools.cloze import GAP, Category, ClozeTest, Item, Passage
from clozebot.tools.errors import ClozebotError, InputError, ModelError
from clozebot.tools.export import ExportedFile, export_tests
from clozebot.tools.formats.cloze_tests import parse_test_file, parse_tests, read_tests
from clozebot.tools.formats.findings import findings_as_text
from clozebot.tools.formats.passages import parse_passage, parse_passage_file, read_passages
from clozebot.tools.formats.plain_text import as_text, describe
from clozebot.tools.generate import generate_cloze
from clozebot.tools.generate.editing import add_gap, drop_gap, replace_distractor, suggest_distractors
from clozebot.tools.generate.levels import hard_words
from clozebot.tools.generate.suitability import Suitability, assess_passage, describe_suitability
from clozebot.tools.judge import judge_tests
from clozebot.tools.llm import LLM
from clozebot.tools.plugin import langchain_tools
from clozebot.tools.progress import Progress
from clozebot.tools.solve import solve_tests

__all__ = [
    "GAP",
    "LLM",
    "Category",
    "ClozeTest",
    "ClozebotError",
    "ExportedFile",
    "InputError",
    "Item",
    "ModelError",
    "Passage",
    "Progress",
    "Suitability",
    "add_gap",
    "as_text",
    "assess_passage",
    "describe",
    "describe_suitability",
    "drop_gap",
    "export_tests",
    "findings_as_text",
    "generate_cloze",
    "hard_words",
    "judge_tests",
    "langchain_tools",
    "parse_passage",
    "parse_passage_file",
    "parse_test_file",
    "parse_tests",
    "read_passages",
    "read_tests",
    "replace_distractor",
    "solve_tests",
    "suggest_distractors",
]
