"""What a user's fine-tuning run starts from, says and leaves."""

import json

import pytest
import torch
from huggingface_hub import ModelCard
from runs import state_of, train
from safetensors.torch import load_file
from tiny import EVERYDAY, labelled_documents, phrases, read_lines, tiny_model, write_lines

from hybridmatch import CandidateBuilder, Extractor
from hybridmatch.checkpoint import NAMED
from hybridmatch.formats.text import InputError
from hybridmatch.model_encoders import CompressedEmbedding
from hybridmatch.text_options import Options
from hybridmatch.training.misses import explain_misses
from hybridmatch.training.run import run
from hybridmatch.training.settings import parse_settings
from hybridmatch.training.starting_model import load_model
from hybridmatch.training.validation import Outcome, _fit_floor

HABITS = {"habits": ["a", "b"], "styles": {"balanced": [1, 1]}}
GERMAN = [
    {"text": f"Der {thing} ist seit {days} Tagen kaputt, und wir können nicht arbeiten.", "keyphrases": [thing]}
    for thing in ("Drucker", "Rechner", "Aufzug")
    for days in range(2, 12)
]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Tiny checkpoints, laid out as the bundled ones are."""
    root = tmp_path / "package"
    multilingual = tiny_model(multilingual=True, compressed_embeddings=True, **EVERYDAY)
    multilingual.set_input_embeddings(CompressedEmbedding.of(tiny_model().get_input_embeddings().weight))
    for name, model, folder in (
        ("english", tiny_model(**HABITS, **EVERYDAY), root),
        ("fast", tiny_model("convolutions", **HABITS, **EVERYDAY), root / "checkpoints" / "fast"),
        ("multilingual", multilingual, root / "checkpoints" / "multilingual"),
    ):
        model.save_pretrained(folder)
        monkeypatch.setitem(NAMED, name, str(folder))
    (root / "__init__.py").touch()
    return root


def train_by_default(*flags):
    run(parse_settings(list(map(str, [*flags, "--mixed_precision", "no"]))))


def test_other_languages_start_from_the_multilingual_checkpoint(installed, tmp_path, capsys):
    train_by_default(
        "--train_file", write_lines(tmp_path / "Störungen (neu).jsonl", GERMAN), "--output_dir", tmp_path / "o"
    )
    printed = capsys.readouterr().out
    assert "The texts are in German: starting from `multilingual`" in printed
    assert "too small to choose a checkpoint by: with 3 documents" in printed

    before, after = (
        load_file(f / "model.safetensors") for f in (installed / "checkpoints/multilingual", tmp_path / "o")
    )
    assert {name: (w.dtype, w.shape) for name, w in after.items()} == {n: (w.dtype, w.shape) for n, w in before.items()}
    assert all(after[name].equal(before[name]) for name in before if "word_embeddings" in name)
    card = ModelCard.load(tmp_path / "o" / "README.md")
    assert card.text.strip().splitlines()[2].startswith("**For texts in German.**")
    assert (card.data.language, card.data.pipeline_tag, card.data.base_model) == (["de"], "token-classification", None)
    assert card.data.eval_results[0].dataset_type == "St_rungen__neu_.jsonl"


def test_a_named_checkpoint_reads_every_text_itself(installed, tmp_path, capsys):
    (installed / "checkpoints" / "multilingual" / "model.safetensors").write_bytes(b"must not be read")
    data = write_lines(tmp_path / "de.jsonl", GERMAN)
    train(model_name_or_path="english", train_file=data, test_file=data, output_dir=tmp_path / "o", max_train_steps=20)
    assert "`multilingual` would suit better" in capsys.readouterr().out
    assert read_lines((tmp_path / "o/run/predictions.jsonl").read_text())[0]["KeyPhrases"][0] == ["Drucker"]


def test_the_fast_checkpoint_learns_with_default_settings(installed, corpus, tmp_path, capsys):
    flags = ["--train_file", corpus, "--validation_file", corpus, "--output_dir", tmp_path / "o"]
    train_by_default("--model_name_or_path", "fast", *flags, "--num_train_epochs", 8)
    assert state_of(tmp_path / "o")["identity"]["learning_rate"] > 1e-3
    assert "too small" not in capsys.readouterr().out
    assert (
        phrases(Extractor(tmp_path / "o", backend="torch")("Others talk about tax law near big trees."))[0] == "tax law"
    )


def test_a_users_model_is_distilled_into_the_fast_one_from_unlabelled_texts(installed, basics, tmp_path):
    train(**basics | {"output_dir": tmp_path / "mine", "max_train_steps": 40})  # its one habit is not among fast's
    documents = list(labelled_documents(70))
    texts = write_lines(tmp_path / "texts.jsonl", ({"text": d["text"]} for d in documents))
    settings = {"model_name_or_path": "fast", "unlabelled_file": texts, "output_dir": tmp_path / "student"}
    with pytest.raises(InputError, match="needs a --teacher"):
        train(**settings)
    with pytest.raises(InputError, match="takes some labelled texts"):
        train(**settings, teacher="english")

    train(**settings, teacher=tmp_path / "mine", validation_file=basics["train_file"], max_train_steps=60)
    history = state_of(tmp_path / "student")["history"]
    assert history[0]["scores"]["labelled.jsonl"]["precision@1"] < 0.4
    assert history[60]["scores"]["labelled.jsonl"]["precision@1"] > 0.8


@pytest.mark.parametrize(
    ("phrase", "reason"),
    [
        ("billing", "not in the text"),
        ("print", "only a part of a longer word"),
        ("Washington, D.C.", "has punctuation"),
        ("big old green laser printer tray lid", "longer than 5 words"),
        ("the big", "starts or ends with a function word"),
        ("2024", "only a number"),
        ("York", "a piece of a name"),
    ],
)
def test_a_missed_phrase_gets_its_reason(phrase, reason):
    text = "In 2024 the big old green laser printer tray lid went from New York to Washington, D.C. by train."
    misses = explain_misses([{"text": text, "keyphrases": ["train", phrase]}], CandidateBuilder.for_model(tiny_model()))
    assert [(why[: len(reason)], examples) for why, examples in misses.items()] == [(reason, [phrase])]


def test_the_floor_is_fitted_between_the_gold_and_the_rest():
    scores = torch.tensor([0.9, 0.6, 0.2, 0.1]).logit()[:, None].numpy()
    outcome = Outcome(["a", "b", "c", "d"], ["a", "b"], list(scores), is_short=True)
    assert 0.2 < _fit_floor([outcome] * 20, [1.0], None) < 0.6
    assert _fit_floor([outcome] * 5, [1.0], 0.77) == 0.77


def test_a_trained_model_ends_its_lists_at_the_floor(basics, capsys):
    documents = [d | {"keyphrases": [*d["keyphrases"], "billing"]} for d in labelled_documents(70)]
    data = write_lines(basics["output_dir"].parent / "data.jsonl", documents)
    train(**basics | {"train_file": data, "validation_file": data, "max_train_steps": 60})
    assert "Not found (not in the text): 'billing'\n" in capsys.readouterr().out
    assert 0 < json.loads((basics["output_dir"] / "config.json").read_text())["score_floor"] < 1
    extract, text = Extractor(basics["output_dir"], backend="torch"), documents[0]["text"]
    assert sorted(phrases(extract(text))) == sorted(documents[0]["keyphrases"][:2])
    assert len(extract(text, top_k=5)) > 2


def test_a_model_grows_by_habits_and_marks_and_scores_as_before(tmp_path):
    tiny_model(**HABITS).save_pretrained(tmp_path)
    settings = parse_settings(["--model_name_or_path", str(tmp_path)])
    old, is_trained = load_model(settings)
    settings.model = {"habits": ["a", "b", "c"], "styles": {"balanced": [1, 1, 0]}, "use_marks": True}
    grown, is_still_trained = load_model(settings)
    assert (is_trained, is_still_trained, len(grown.config.score_scale)) == (True, False, 5)
    text = ["Wild yeast and jazz are not near New York."]
    logits = [Extractor(model, backend="torch").reader.rank(text, None, Options()).logits for model in (old, grown)]
    assert logits[0] == pytest.approx(logits[1], abs=1e-5)

    settings.model["habits"] = ["c", "a", "b"]
    with pytest.raises(InputError, match="lacks weights"):
        load_model(settings)
