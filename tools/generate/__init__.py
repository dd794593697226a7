"""Making a test from a passage. Importing this loads no model, so that bad input is refused at once."""

from collections.abc import Sequence
from numbers import Real
from pathlib import Path

from pydantic import TypeAdapter

from clozebot.tools.cache import CachedResult
from clozebot.tools.cloze import ClozeTest, Passage
from clozebot.tools.devices import Device
from clozebot.tools.errors import InputError
from clozebot.tools.formats.limits import MAX_GAPS
from clozebot.tools.formats.passages import parse_passage
from clozebot.tools.generate.wishes import DEFAULT_OPTIONS, LEVELS, Wishes, parse_wishes
from clozebot.tools.libraries import importing
from clozebot.tools.llm import LLM
from clozebot.tools.progress import Progress, silent

__all__ = ["LEVELS", "METHODS", "as_passage", "choose_alpha", "default_gap_count", "generate_cloze", "parse_gap_count"]

WORDS_PER_GAP = 40
DEFAULT_ALPHAS = {"ncloze": 0.3, "filter": 0.3, "ratio": 0.5}
METHODS = ("long", *DEFAULT_ALPHAS)
MAX_ALPHA = 1000  # far past any use, and low enough that no score overflows
_TEST = TypeAdapter(ClozeTest)


def default_gap_count(passage: Passage) -> int:
    return max(1, round(len(passage.text.split()) / WORDS_PER_GAP))


def parse_gap_count(count: int | str) -> int:
    """Raises InputError unless `count` is a whole number within the limit."""
    digits = str(count).strip()
    if not (digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= MAX_GAPS):
        raise InputError(f"The number of gaps must be from 1 to {MAX_GAPS}.")
    return int(digits)


def choose_alpha(method: str, alpha: float | None) -> float | None:
    """The alpha that `method` will use, which is None for `long`. Raises InputError if either cannot be used."""
    if method not in METHODS:
        raise InputError(f"The method must be one of {', '.join(METHODS)}.")
    if alpha is None:
        return DEFAULT_ALPHAS.get(method)
    if method not in DEFAULT_ALPHAS:
        raise InputError(f"The {method} method has no alpha. Leave it out, or use one of {', '.join(DEFAULT_ALPHAS)}.")
    if not (isinstance(alpha, Real) and 0 <= alpha <= MAX_ALPHA):
        raise InputError(f"Alpha must be a number from 0 to {MAX_ALPHA}.")
    return float(alpha)


def as_passage(passage: str | Passage) -> Passage:
    """Cleaned and checked, however it was made. Raises InputError."""
    if isinstance(passage, str):
        return parse_passage(passage)
    return parse_passage(passage.text, passage_id=passage.id, title=passage.title)


def generate_cloze(
    passage: str | Passage,
    count: int | None = None,
    *,
    method: str = "long",
    alpha: float | None = None,
    words: Sequence[str] = (),
    level: str | None = None,
    options: int = DEFAULT_OPTIONS,
    mix: str = "long",
    llm: LLM | None = None,
    cache: Path | None = None,
    votes_only: bool = False,
    seed: int = 0,
    device: Device = None,
    progress: Progress = silent,
) -> ClozeTest:
    """Make a test of up to `count` gaps. With `long`, as many as possible of them are Long-inference items.

    The other `METHODS` are the published ones, whose items are unchecked and have no category or clue. `alpha` is
    their weight on the whole passage.
    With `long`, the target `words` become gaps first, and alone if there is no `count`. No option is above the CEFR
    `level`, the "exam" `mix` adds grammar and one-sentence items, and an `llm` checks each.
    The `cache` folder keeps the LLM's votes and, unless `votes_only`, the test, which then comes back with no model.
    The test is shorter, or even empty, where the passage has too few sound gaps. `seed` sets the order of the options.
    The first call loads the models, on `device` or else on the best one at hand. Calls from several threads share them.
    Raises InputError before any model loads, or ModelError.
    """
    alpha, wishes = choose_alpha(method, alpha), parse_wishes(words, level, options, mix)
    if method != "long" and wishes != Wishes():
        raise InputError("Only the long method takes a level, target words, a mix or a number of options.")
    passage = as_passage(passage)
    requested = len(wishes.words) or default_gap_count(passage) if count is None else parse_gap_count(count)
    if requested < len(wishes.words):
        raise InputError(f"There are {len(wishes.words)} target words, so ask for that many gaps or more.")
    fill = count is not None or not wishes.words
    progress("Starting", 0)

    asked = passage.title, passage.text, requested, fill, method, alpha, wishes, seed, llm and llm.identity, device
    cached = CachedResult(None if votes_only else cache, _TEST, "generate", *asked)
    if (test := cached.load()) is None:
        setbacks = llm and llm.meter.setbacks
        test = _make(passage, requested, fill, method, alpha, wishes, seed, llm, cache, device, progress)
        if setbacks == (llm and llm.meter.setbacks):
            cached.save(test)
    return test.model_copy(update={"id": passage.id})


def _make(
    passage: Passage,
    requested: int,
    fill: bool,
    method: str,
    alpha: float | None,
    wishes: Wishes,
    seed: int,
    llm: LLM | None,
    cache: Path | None,
    device: Device,
    progress: Progress,
) -> ClozeTest:
    with importing:
        from clozebot.tools.generate.assembly import assemble, lay_out
        from clozebot.tools.generate.confirming import Confirming
        from clozebot.tools.generate.long_method import LongMethod
        from clozebot.tools.generate.models import load_models
        from clozebot.tools.generate.parsing import parse
        from clozebot.tools.generate.published.method import choose_gaps
        from clozebot.tools.generate.published.reading import read
        from clozebot.tools.models import in_use

    with in_use:
        models = load_models(device, progress)
        if alpha is not None:
            reading = read(models, passage.text, progress)
            drafts = choose_gaps(reading, method, alpha, requested, progress)
            return lay_out(passage, drafts, requested=requested, seed=seed)
        long = LongMethod(models, parse(models.nlp, passage.text), wishes, progress, fill)
        if llm is None:
            return assemble(passage, long, long.plan(requested, passage.title), requested=requested, seed=seed)
    return Confirming(long, passage, requested, seed, llm, cache).run()
