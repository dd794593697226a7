"""The back end against plain transformers calls, on tiny random models of both architectures."""

import subprocess
import sys
from copy import deepcopy

import pytest
import torch

from clozebot.tools.cloze import Span
from clozebot.tools.mlm import Blank, MaskedLM, Query, loading
from clozebot.tools.mlm.network import LocalNetwork
from clozebot.tools.mlm.windows import batches, window_start
from samples import PASSAGE

WINDOW = 32


@pytest.fixture
def ours(plain):
    return deepcopy(plain)


@pytest.fixture
def model(ours, tokenizer):
    return MaskedLM(LocalNetwork(ours), deepcopy(tokenizer.backend_tokenizer), WINDOW)


@pytest.fixture
def expected(plain, tokenizer):
    @torch.inference_mode()
    def log_prob(ids, position, token):
        return plain(torch.tensor([ids])).logits[0, position].log_softmax(-1)[token].item()

    return log_prob


def span(text, word):
    start = text.rindex(word)
    return Span(start, start + len(word))


def test_several_blanks_and_padded_queries_match_plain_passes(model, tokenizer, expected):
    long, short = "All spring it rained, and few flowers opened.", "They were full."
    scores = model.score(
        [
            Query(long, [Blank(span(long, "spring"), ["bees", "sun"]), Blank(span(long, "flowers"), ["boxes"])]),
            Query(short, [Blank(span(short, "full"), ["poor"])]),
        ]
    )
    first, second = (tokenizer(t).input_ids for t in ("All<mask> it rained, and few<mask> opened.", "They were<mask>."))
    bees, sun, boxes, poor = tokenizer.convert_tokens_to_ids(["Ġbees", "Ġsun", "Ġboxes", "Ġpoor"])
    assert scores[0][0] == pytest.approx([expected(first, 2, bees), expected(first, 2, sun)], abs=1e-3)
    assert scores[0][1] == pytest.approx([expected(first, 8, boxes)], abs=1e-3)
    assert scores[1][0] == pytest.approx([expected(second, 3, poor)], abs=1e-3)


def test_a_word_of_several_tokens_is_scored_by_the_chain_rule(model, tokenizer, expected):
    text = "They were full."
    pieces = tokenizer(" sunless", add_special_tokens=False).input_ids
    assert len(pieces) > 1 and not model.is_single_token("sunless")
    start, they, were, _, stop, end = tokenizer(text).input_ids
    steps = [
        expected([start, they, were, *pieces[:n], *[3] * (len(pieces) - n), stop, end], 3 + n, piece)
        for n, piece in enumerate(pieces)
    ]
    [[scores]] = model.score([Query(text, [Blank(span(text, "full"), ["poor", "sunless"])])])
    assert scores[1] == pytest.approx(sum(steps), abs=1e-3)


def test_the_last_sentence_of_a_long_text_is_read_in_the_last_window(model, tokenizer, expected):
    ids = tokenizer(PASSAGE.replace(" complained", "<mask>")).input_ids
    assert len(ids) > 2 * WINDOW
    window = [0, *ids[-WINDOW + 1 :]]
    [[scores]] = model.score([Query(PASSAGE, [Blank(span(PASSAGE, "complained"), ["bees"])])])
    assert scores[0] == pytest.approx(expected(window, WINDOW - 3, tokenizer.convert_tokens_to_ids("Ġbees")), abs=1e-3)


def test_one_pass_serves_many_blanks_and_the_output_layer_sees_only_masks(model, ours):
    shapes = []
    hook = ours.get_output_embeddings().register_forward_hook(lambda _, inputs, __: shapes.append(inputs[0].shape))
    text = "All spring it rained, and few flowers opened."
    model.score([Query(text, [Blank(span(text, word), ["sun", "bees"]) for word in ("spring", "few", "opened")])])
    hook.remove()
    assert shapes == [(3, 64)]


def test_special_tokens_in_a_text_are_only_text(model, ours):
    seen = []
    hook = ours.get_input_embeddings().register_forward_hook(lambda _, inputs, __: seen.extend(inputs[0][0].tolist()))
    text = "<mask> <pad> were full."
    model.score([Query(text, [Blank(span(text, "full"), ["poor"])])])
    hook.remove()
    assert seen.count(3) == 1 and 1 not in seen


def test_attention_falls_within_each_gap_s_window(model):
    early, late = model.attention(PASSAGE, [span(PASSAGE, "roof"), span(PASSAGE, "neighbor")])
    middle = len(PASSAGE) // 2
    assert early[:middle].sum() > 0 == early[middle:].sum()
    assert late[middle:].sum() > 0 == late[: middle - 20].sum()


def test_attention_is_that_of_the_upper_layers_with_the_other_gaps_hidden(model, plain, tokenizer):
    text, eager = "All spring it rained, and few flowers opened.", deepcopy(plain)
    eager.set_attn_implementation("eager")
    ids = tokenizer("All<mask> it rained, and few<mask> opened.", return_tensors="pt").input_ids
    wanted = eager(ids, output_attentions=True).attentions[1][0, :, 2, 1:-1].mean(0).detach().numpy()
    [looks] = model.attention(text, [span(text, "spring")], [span(text, "flowers")])
    last_characters = [end - 1 for _, end in tokenizer(text, return_offsets_mapping=True).offset_mapping[1:-1]]
    assert looks[last_characters] == pytest.approx(wanted, abs=1e-5)


def test_a_remembering_copy_reads_again_only_the_window_that_changed(model, ours):
    passes, copy = [], model.remembering()
    ours.get_input_embeddings().register_forward_hook(lambda _, inputs, __: passes.append(inputs[0].numel()))
    first, last = Blank(span(PASSAGE, "roof"), ["sun"]), Blank(span(PASSAGE, "complained"), ["sun"])
    copy.score([Query(PASSAGE, [first, last])])
    changed = [Query(PASSAGE, [first, last._replace(options=["bees"])])]
    [scores] = copy.score(changed)
    assert passes == [2 * WINDOW, WINDOW]
    assert scores == [pytest.approx(fresh, abs=1e-4) for fresh in model.score(changed)[0]]


@pytest.mark.parametrize(("layer", "depth"), [(0, 0), (1, 1), (None, 1)])
def test_vectors_match_plain_passes_and_later_layers_do_not_run(model, plain, ours, tokenizer, layer, depth):
    text, options = "They were full.", ["sunless", "poor"]
    with torch.inference_mode():
        rows = [torch.tensor([tokenizer(text.replace("full", option)).input_ids]) for option in options]
        wanted = [plain(row, output_hidden_states=True).hidden_states[depth][0, 3:-2].mean(0) for row in rows]
    ran = []
    last_layer = next(part for part in ours.modules() if isinstance(part, torch.nn.ModuleList))[-1]
    with last_layer.register_forward_hook(lambda *_: ran.append(True)):
        vectors = model.vectors(text, Blank(span(text, "full"), options), layer)
        assert vectors == pytest.approx(torch.stack(wanted).numpy(), abs=1e-3) and not ran
        model.score([Query(text, [Blank(span(text, "full"), ["poor"])])])
        assert ran


def test_a_vector_at_the_end_of_a_long_text_is_read_in_the_last_window(model, plain, tokenizer):
    window = torch.tensor([[0, *tokenizer(PASSAGE).input_ids[-WINDOW + 1 :]]])
    with torch.inference_mode():
        wanted = plain(window, output_hidden_states=True).hidden_states[1][0, WINDOW - 3]
    [[vector]] = model.vectors_of_each([Query(PASSAGE, [Blank(span(PASSAGE, "complained"), ["complained"])])])
    assert vector == pytest.approx(wanted.numpy(), abs=1e-3)


def test_the_first_token_of_a_word(model):
    assert [model.first_token(word) for word in ("sunless", "boxes", "roof-top")] == ["sun", "boxes", "roof"]


@pytest.mark.parametrize("length", [1, 510, 511, 850, 851, 8000])
def test_every_position_has_a_window_with_context_on_both_sides(length):
    for position in range(length):
        start = window_start(position, length, 510)
        assert 0 <= start <= max(position - 84, 0)
        assert min(position + 84, length - 1) < start + 510 <= max(length, 510)


def test_batches_hold_every_row_within_the_budget():
    assert list(batches([50, 10, 200, 12, 48], 100)) == [[1, 3], [4, 0], [2]]


@pytest.mark.parametrize(("cuda", "mps", "device"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_the_best_device_is_chosen(monkeypatch, cuda, mps, device):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert loading.best_device().type == device


def test_it_imports_without_spacy_or_torch():
    code = "import sys; sys.modules['spacy'] = sys.modules['torch'] = None; import clozebot.tools.mlm"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
