"""Not running the same row twice."""

from collections.abc import Hashable, Sequence

from clozebot.tools.mlm.rows import Network, Row, Scores


class Remembering:
    """Keeps every result, so it should last for one piece of work."""

    def __init__(self, network: Network) -> None:
        self._network, self.batch_tokens = network, network.batch_tokens
        self._results: dict[Hashable, Scores] = {}

    def run(self, rows: Sequence[Row]) -> list[Scores]:
        keys: list[Hashable] = [(row._replace(choices=()), *(ids.tobytes() for ids in row.choices)) for row in rows]
        if new := {key: row for key, row in zip(keys, rows, strict=True) if key not in self._results}:
            self._results.update(zip(new, self._network.run(list(new.values())), strict=True))
        return [self._results[key] for key in keys]
