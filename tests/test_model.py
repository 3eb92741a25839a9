import json
from itertools import product

import pytest
import torch
from tiny import ENCODERS, EVERYDAY, tiny_model
from transformers import AutoConfig, AutoModel

from hybridmatch import CandidateBuilder, HybridMatchConfig, modeling_hybridmatch

TEXTS = ["Wild yeast likes wild yeast, and jazz.", "Tax law. " + "People often talk about coral reef things. " * 14]
FORMS = {
    "document": {},
    "habits": {"habits": ["a", "b"], "styles": {"balanced": [1, 1]}},
    "everyday": EVERYDAY,
    "im": {"use_rm": False},
    "rm": {"use_im": False},
    "neither": {"use_im": False, "use_rm": False},
    "paper": {"matching": "paper", "loss": "hinge"},
    "chunk": {"matching": "paper", "loss": "binary"},
    "span": {"head": "span"},
}


def inputs_for(model, texts, gold=None):
    batch = CandidateBuilder.for_model(model).build(texts)
    inputs = modeling_hybridmatch.inputs_for(batch, model.config)
    if gold:
        inputs["labels"] = torch.from_numpy(batch.phrases_in([gold] * len(texts)))
    return inputs


def read_the_paper(model, inputs):
    """Equations 2 to 12 for one document, a mention at a time."""
    scorer, config = model.scorer, model.config
    vectors, window_of = {}, {}
    for row, size in enumerate(inputs["attention_mask"].sum(1)):
        states = model.encoder(inputs["input_ids"][row : row + 1, :size]).last_hidden_state[0]
        for word in set(inputs["token_words"][row].tolist()) - {-1}:
            vectors[word], window_of[word] = states[inputs["token_words"][row, :size] == word].mean(0), row

    def document_around(word):
        return torch.stack([vectors[other] for other in vectors if window_of[other] == window_of[word]])

    best = {}
    columns = (inputs[name].tolist() for name in ("mention_starts", "mention_lengths", "mention_phrases"))
    for start, n, phrase in zip(*columns, strict=True):
        words = range(start, start + n)
        kernel = scorer.convolutions.kernels[n - 1]
        filters = kernel.weight.view(config.phrase_size, n, -1).transpose(1, 2)
        convolved = torch.conv1d(torch.stack([vectors[word] for word in words]).T, filters, kernel.bias)[:, 0]
        h = convolved.relu() @ scorer.projection.weight.T
        s_pp = [(document_around(word) @ vectors[word]).softmax(0) for word in words]
        r_pp = torch.stack([sum(s.max() for s in s_pp) / n, sum(s.mean() for s in s_pp) / n])
        s_pw = document_around(start) @ h
        r_pw = torch.stack([s_pw.max(), s_pw.mean()]).softmax(0)
        r = {(1, 1): (r_pp * r_pw).mean(), (1, 0): r_pp.mean(), (0, 1): r_pw[0], (0, 0): 0}[
            config.use_im, config.use_rm
        ]
        f = 0.5 * scorer.output(scorer.hidden(h).relu())[0] + 0.5 * r
        best[phrase] = max(best.get(phrase, f), f)
    gold = inputs["labels"]
    pairs = [(1 - best[p] + best[q]).clamp(min=0) for p, q in product(best, best) if gold[p] and not gold[q]]
    return torch.stack([best[phrase] for phrase in sorted(best)]), sum(pairs) / len(pairs)


@pytest.mark.parametrize(("use_im", "use_rm"), list(product([True, False], repeat=2)))
@torch.no_grad()
def test_batched_code_equals_a_plain_reading_of_the_paper(use_im, use_rm):
    model = tiny_model(**FORMS["paper"], use_im=use_im, use_rm=use_rm)
    gold = ["wild yeast", "jazz", "coral reef"]
    logits, losses = zip(*(read_the_paper(model, inputs_for(model, [text], gold)) for text in TEXTS), strict=True)
    output = model(**inputs_for(model, TEXTS, gold))
    torch.testing.assert_close(output.logits, torch.cat(logits))
    torch.testing.assert_close(output.loss, sum(losses) / 2)


@pytest.mark.parametrize(("encoder", "form"), list(product(ENCODERS, ["document", "paper", "span"])))
@torch.no_grad()
def test_padding_and_neighbours_change_no_score(encoder, form):
    model = tiny_model(encoder, **FORMS[form])
    alone = torch.cat([model(**inputs_for(model, [text])).logits for text in TEXTS])
    torch.testing.assert_close(model(**inputs_for(model, TEXTS)).logits, alone)
    inputs = inputs_for(model, TEXTS)
    inputs["input_ids"][inputs["attention_mask"] == 0] = 9
    torch.testing.assert_close(model(**inputs).logits, alone)


@pytest.mark.parametrize("form", FORMS)
def test_every_weight_gets_a_gradient(form):
    model = tiny_model(**FORMS[form])
    model(**inputs_for(model, TEXTS, ["wild yeast", "tax law"])).loss.backward()
    gradients = {name: p.grad for name, p in model.named_parameters()}
    assert [name for name, gradient in gradients.items() if gradient is None or not gradient.isfinite().all()] == []
    # A ranking is blind to some biases, and one habit leaves nothing to vote on.
    is_idle = "scorer.habit_vote.weight" if len(model.config.habits) == 1 else ""
    assert [name for name, g in gradients.items() if g.ndim > 1 and name != is_idle and g.abs().max() < 1e-7] == []


@pytest.mark.parametrize(("encoder", "form"), [*product(ENCODERS, ["document"]), *product(["bert"], FORMS)])
def test_a_saved_model_loads_the_same(encoder, form, tmp_path):
    model = tiny_model(encoder, **FORMS[form])
    model.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)
    logits = (each(**inputs_for(each, TEXTS)).logits for each in (loaded, model))
    torch.testing.assert_close(*logits, rtol=0, atol=1e-6)


@pytest.mark.parametrize("form", ["document", "paper"])
@torch.no_grad()
def test_scoring_in_chunks_changes_nothing(form, monkeypatch):
    model = tiny_model(**FORMS[form])
    whole = model(**inputs_for(model, TEXTS)).logits
    monkeypatch.setattr("hybridmatch.model_head.MENTIONS_AT_ONCE", 7)
    torch.testing.assert_close(model(**inputs_for(model, TEXTS)).logits, whole)


@pytest.mark.parametrize(("form", "reaches"), [("im", True), ("rm", True), ("neither", False), ("paper", False)])
@torch.no_grad()
def test_only_our_matching_sees_past_the_window(form, reaches):
    model = tiny_model(**FORMS[form])
    first, second = (
        model(**inputs_for(model, [f"Wild yeast, {' '.join(map(str, range(80)))}. {ending}"])).mention_parts[0]
        for ending in ("wild yeast", "coral reef")
    )
    assert torch.allclose(first, second, atol=1e-6) != reaches


def test_soft_matching_leaves_a_words_match_with_itself_out():
    model = tiny_model()
    seen = {}
    model.scorer.summarizer.register_forward_hook(
        lambda _, given, summary: seen.update(words=given[0], summary=summary)
    )
    model(**inputs_for(model, TEXTS[:1]))
    units = torch.nn.functional.normalize(seen["words"], dim=-1)
    weights = model.scorer.summarizer.attention(seen["words"])[1:].softmax(0)
    torch.testing.assert_close(seen["summary"][1][0], (units[1:] @ units[0]) @ weights)


def test_a_newer_format_is_refused(tmp_path):
    tiny_model().config.save_pretrained(tmp_path)
    path = tmp_path / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(ValueError, match=r"format version 99.*Upgrade"):
        AutoConfig.from_pretrained(tmp_path)


@pytest.mark.parametrize("fields", [{"matching": "fuzzy"}, {"loss": "l2"}, {"styles": {"x": [1]}}, {"window_size": 4}])
def test_a_bad_field_is_named(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        HybridMatchConfig(**fields)


def test_a_repeated_passage_counts_once():
    model = tiny_model()
    notice = "Our tax law notice is shown on each page."
    inputs = inputs_for(model, [f"{notice} Jazz. {notice} Wild yeast and jazz."])
    assert inputs["word_is_fresh"].tolist() == [1] * 10 + [0] * 9 + [1] * 4
