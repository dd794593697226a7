import numpy as np

from clozebot.bot.backend.merging import Job, batch_size, cut_into_jobs, run_merged
from clozebot.tools.errors import ModelError
from clozebot.tools.mlm.rows import Row

BREAKS, TOO_BIG = 666, 999


class Multiplier:
    def __init__(self, factor):
        self.factor, self.calls = factor, 0

    def run(self, rows):
        self.calls += 1
        if any(BREAKS in row.tokens for row in rows):
            raise IndexError(f"index {BREAKS} is out of range")
        if any(TOO_BIG in row.tokens for row in rows):
            raise ModelError("Out of memory.")
        return [np.array(row.tokens, np.float32) * self.factor for row in rows]


def job(model, *tokens):
    return Job(model, [Row("classify", (token,)) for token in tokens])


def test_requests_for_one_model_share_a_call_and_each_gets_its_own_results():
    networks = {"a": Multiplier(1), "b": Multiplier(10)}
    outcomes = run_merged(networks, [job("a", 1, 2), job("b", 3), job("a", 4), job("b", 5, 6, 7)])
    assert outcomes == [[1, 2], [30], [4], [50, 60, 70]]
    assert [network.calls for network in networks.values()] == [1, 1]


def test_a_request_that_fails_takes_no_other_with_it_and_its_error_quotes_no_token():
    jobs = [job("a", 1), job("a", 2, BREAKS), job("a", TOO_BIG), job("a", 3)]
    first, broken, too_big, last = run_merged({"a": Multiplier(1)}, jobs)
    assert (first, last) == ([1], [3])
    assert isinstance(broken, ModelError) and str(broken) == "a failed (IndexError)."
    assert isinstance(too_big, ModelError) and str(too_big) == "Out of memory."


def test_short_rows_with_many_positions_cannot_make_a_huge_batch():
    rows = [Row("attend", (1,), (0,) * 300)] * 5 + [Row("embed", (1,) * 500, (0,))] * 2
    jobs = cut_into_jobs("a", rows, batch_tokens=700)
    assert [batch_size([job]) for job in jobs] == [600, 600, 501, 500]
    assert [row for job in jobs for row in job.rows] == rows
