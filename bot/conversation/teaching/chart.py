"""A class's results as a picture. It names nobody."""

import io
import threading
import warnings
from collections import Counter
from statistics import fmean
from typing import TYPE_CHECKING

from clozebot.bot.classroom.results import Results
from clozebot.bot.conversation.screens import cut

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Blue and orange can be told apart with any common colour blindness.
_BLUE, _ORANGE, _GREY = "#2b6cb0", "#dd6b20", "#a0aec0"
_MAX_ITEMS = 30
_WIDTH_INCHES, _ITEM_INCHES, _SCORES_INCHES = 7, 0.32, 2.4
_drawing = threading.Lock()  # matplotlib shares its fonts between threads


def chart(results: Results, title: str) -> bytes:
    """A PNG. It blocks."""
    from matplotlib.figure import Figure

    item_inches = _ITEM_INCHES * min(len(results.items), _MAX_ITEMS) + 0.5
    with _drawing, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # it would print a user's character
        figure = Figure((_WIDTH_INCHES, item_inches + _SCORES_INCHES + 1.2), dpi=130, layout="constrained")
        figure.suptitle(title, fontweight="bold", parse_math=False)
        items, scores = figure.subplots(2, height_ratios=[item_inches, _SCORES_INCHES - 0.6])
        _draw_items(items, results)
        _draw_scores(scores, results)
        for axes in (items, scores):
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()


def _draw_items(axes: Axes, results: Results) -> None:
    shown = sorted(sorted(results.items, key=lambda each: each.tally.share)[:_MAX_ITEMS], key=lambda each: each.gap)
    colours = [_GREY if each.gap in results.voided else _ORANGE if each.is_suspect else _BLUE for each in shown]
    bars = axes.barh(range(len(shown)), [100 * each.tally.share for each in shown], color=colours, height=0.7)
    counts = [f"{each.tally.right}/{each.tally.answered}{' voided' * (each.gap in results.voided)}" for each in shown]
    axes.bar_label(bars, counts, padding=3, fontsize=9)
    labels = [f"({each.gap + 1}) {cut(results.test.gaps[each.gap].key, 18)}" for each in shown]
    axes.set_yticks(range(len(shown)), labels, parse_math=False)
    axes.set_xticks(ticks := range(0, 101, 25), [f"{tick}%" for tick in ticks])
    axes.set(xlim=(0, 118), ylim=(len(shown) - 0.4, -0.6))
    axes.spines["bottom"].set_bounds(0, 100)
    which = f"the {_MAX_ITEMS} hardest items" if len(shown) < len(results.items) else "each item"
    legend = " (orange: strong students missed it)" * (_ORANGE in colours)
    axes.set_title(f"Right answers to {which}{legend}", loc="left", fontsize=10)


def _draw_scores(axes: Axes, results: Results) -> None:
    from matplotlib.ticker import MaxNLocator

    counts, out_of = Counter(results.scores), len(results.counted)
    axes.bar(list(counts), list(counts.values()), color=_BLUE, width=0.8)
    axes.set(xlim=(-0.6, out_of + 0.6), xlabel=f"Score out of {out_of}", ylabel="Students")
    axes.set_ylim(0, max(counts.values(), default=1) * 1.05)
    axes.xaxis.set_major_locator(MaxNLocator(20, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    mean = f" (mean {fmean(results.scores):.1f})" if results.scores else ""
    axes.set_title(f"Scores of the {len(results.scores)} who finished{mean}", loc="left", fontsize=10)
