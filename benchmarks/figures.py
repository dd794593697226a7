"""The two figures of Itabashi and Matsubayashi's paper, drawn from our counts."""

from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from clozebot.tools import Category

# A hue per kind of item, darker where the sentence alone is ambiguous.
_COLOURS = ["#d9d9d9", "#a6a6a6", "#fdd49e", "#f5a042", "#9ecae1", "#4292c6", "#f4b6c2", "#de5b74"]
_MIN_LABELLED_PERCENT = 3


def draw_categories(counts: dict[str, Counter[Category]], judge: str, path: Path) -> None:
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    axes = figure.subplots()
    names = [f"{name} ({counted.total()})" for name, counted in counts.items()]
    left = np.zeros(len(counts))
    for category, colour in zip(Category, _COLOURS, strict=True):
        percents = [100 * counted[category] / counted.total() for counted in counts.values()]
        label = f"{category} or flagged" if category is Category.UNSOLVABLE_AMBIGUOUS else category
        bars = axes.barh(names, percents, left=left, color=colour, label=label)
        axes.bar_label(bars, [f"{p:.0f}" if p >= _MIN_LABELLED_PERCENT else "" for p in percents], label_type="center")
        left += percents
    axes.invert_yaxis()
    axes.set(xlim=(0, 100), xlabel="Share of items (%)", title=f"Categories, by {judge} (items in brackets)")
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=100)


def draw_confusion(counts: Counter[tuple[str, str]], types: list[str], judge: str, path: Path) -> None:
    """`counts` is keyed by the reading and then the verdict."""
    table = np.array([[counts[read, judged] for judged in types] for read in types])
    shares = table / np.maximum(table.sum(1, keepdims=True), 1)
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(table):
        color = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=color)
    axes.set_xticks(range(len(types)), types)
    axes.set_yticks(range(len(types)), types)
    axes.set(xlabel=f"By {judge}", ylabel="By blind reading (model-labelled)", title=f"{table.sum()} items")
    figure.savefig(path, dpi=100)
