import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from accelerate import Accelerator
from datasets import Dataset
from runs import state_of, train
from tiny import labelled_documents, phrases, tiny_model, write_lines
from transformers import pipeline

from hybridmatch import CandidateBuilder, Extractor
from hybridmatch.formats.text import InputError
from hybridmatch.modeling_hybridmatch import inputs_for
from hybridmatch.training.augmentation import keep_statements
from hybridmatch.training.batches import Batches
from hybridmatch.training.corpora import Corpus, CorpusPlan, keep_learnable
from hybridmatch.training.settings import parse_settings
from hybridmatch.training.teacher import Teacher, soft_labels, teach

TWO_HABITS = {"habits": ["a", "b"], "styles": {"balanced": [1, 1], "a": [1, 0], "b": [0, 1]}}
TEXTS = ["Wild yeast and jazz near old towns.", "...", "A coral reef, a solar panel, and a coral reef."]


def builder_of(model):
    return CandidateBuilder.for_model(model)


def test_each_habits_logits_are_those_of_a_style_with_it_alone():
    model = tiny_model(**TWO_HABITS)
    builder = builder_of(model)
    inputs = inputs_for(builder.build(TEXTS[::2]), model.config)
    alone = torch.stack([model(**inputs, style=habit).logits for habit in "ab"], -1)
    torch.testing.assert_close(model(**inputs, output_habit_logits=True).habit_logits, alone)


def test_soft_labels_cross_tokenizers_and_outlast_reshaping(tmp_path):
    tiny_model("roberta", habits=["b"]).bfloat16().save_pretrained(tmp_path)
    student = tiny_model(**TWO_HABITS)
    teacher = Teacher(str(tmp_path), student.config, Accelerator())
    taught = teacher.label(Corpus(CorpusPlan("texts"), Dataset.from_dict({"text": TEXTS})), None)
    assert taught[1]["taught_keys"] == []

    batch = builder_of(student).build([f"Menu\n\n{TEXTS[2].upper()}"])
    labels = soft_labels(batch.phrase_keys, taught[2], student.config.habits)
    best = phrases(
        Extractor(tmp_path, backend="torch")(
            TEXTS[2], top_k=1, candidates=["coral", "reef", "coral reef", "solar", "panel", "solar panel"]
        )
    )
    assert labels.sum(0) == pytest.approx([0, 1])
    assert batch.phrases_in([best])[labels[:, 1].argmax()]
    assert labels[batch.phrases_in([["menu"]])].tolist() == [[0, 0]]


def test_a_student_learns_what_only_its_teacher_knows(basics, tmp_path, monkeypatch):
    train(**basics | {"output_dir": tmp_path / "teacher", "max_train_steps": 40})
    documents = list(labelled_documents(70))
    misled = write_lines(tmp_path / "m.jsonl", [d | {"keyphrases": d["text"].split()[:1]} for d in documents])
    basics |= {"train_file": misled, "validation_file": basics["train_file"], "max_train_steps": 40}

    def found(folder, **settings):
        train(**basics | {"output_dir": tmp_path / folder} | settings)
        model = tiny_model()
        model.load_state_dict(state_of(tmp_path / folder)["weights"])
        tops = pipeline("keyphrase-extraction", model=model)([d["text"] for d in documents], top_k=1)
        return np.mean([phrases(top)[0] in d["keyphrases"] for top, d in zip(tops, documents, strict=True)])

    taught = {"teacher": tmp_path / "teacher", "teacher_weight": 10}
    assert found("alone") < 0.2 < 0.8 < found("taught", **taught)

    monkeypatch.setattr(Teacher, "_rank", lambda *_, **__: pytest.fail("the teacher's rankings were not cached"))
    with pytest.raises(InputError, match="other teacher_weight"):
        found("taught", **taught | {"teacher_weight": 1}, resume_from_checkpoint="latest")


@pytest.mark.parametrize(
    ("fields", "message"), [(TWO_HABITS, "must be among the model's"), ({"matching": "paper"}, "both need")]
)
def test_a_teacher_that_does_not_fit_is_refused(basics, tmp_path, fields, message):
    tiny_model(**fields).save_pretrained(tmp_path / "teacher")
    with pytest.raises(InputError, match=message):
        train(**basics, teacher=tmp_path / "teacher")


def test_the_same_weights_with_another_config_are_another_teacher(tmp_path):
    fingerprints = []
    for number, prunes in enumerate([True, True, False]):
        model = tiny_model(prune_candidates=prunes)
        model.save_pretrained(tmp_path / str(number))
        fingerprints.append(Teacher(str(tmp_path / str(number)), model.config, Accelerator()).fingerprint)
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


def test_a_teacher_must_exist_and_is_never_overwritten(basics, checkpoint):
    with pytest.raises(InputError, match="no such folder"):
        train(**basics, teacher="./missing")
    with pytest.raises(InputError, match="would overwrite it"):
        train(**basics | {"output_dir": checkpoint}, teacher=checkpoint, overwrite_output_dir=True)


def test_a_corpus_without_statements_is_refused():
    corpus = Corpus(CorpusPlan("plain", statements_only=True), Dataset.from_list(list(labelled_documents(3))))
    with pytest.raises(InputError, match="statements_only leaves no text"):
        keep_learnable(corpus, builder_of(tiny_model()))


def test_statements_are_what_is_left_of_a_question_without_its_asker():
    question = "Dense bread.\n\nMy loaf is flat. Rye has little gluten. Why?\nIt rises slowly. Thanks for any help."
    assert keep_statements(question) == "Rye has little gluten. It rises slowly."


def test_a_recipe_mixes_taught_untaught_and_unlabelled_corpora(encoder, checkpoint, tmp_path):
    questions = [d | {"text": f"Why?\n\n{d['text']} Can I?"} for d in labelled_documents(30)]
    (tmp_path / "one").mkdir()
    lines = Path(write_lines(tmp_path / "lines", questions)).read_bytes()
    (tmp_path / "one" / "train.jsonl.gz").write_bytes(gzip.compress(lines))
    recipe = {
        "model": {"habits": ["tags", "default"], "styles": {"balanced": [1, 1]}},
        "corpora": [
            {"name": "one", "habit": "tags", "taught": False},
            {"name": "one", "habit": "default", "statements_only": True},
        ],
    }
    (tmp_path / "mix.yaml").write_text(json.dumps(recipe))
    settings = {"recipe": tmp_path / "mix.yaml", "data_dir": tmp_path, "output_dir": tmp_path / "out"}
    train(**settings, model_name_or_path=encoder, teacher=checkpoint, max_train_steps=40)

    extract = Extractor(tmp_path / "out", backend="torch")
    texts = [questions[0]["text"], keep_statements(questions[0]["text"])]
    assert extract.reader.rank(texts, None, extract.options).outputs.habit_weights.argmax(-1).tolist() == [0, 1]


def test_a_corpus_may_have_its_own_teacher_and_weight_and_texts_about_nothing(checkpoint, tmp_path):
    tiny_model("roberta").save_pretrained(tmp_path / "own")
    student, documents = tiny_model(), [*labelled_documents(1), {"text": "Thanks, old friend", "keyphrases": []}]
    settings = parse_settings(["--teacher", checkpoint, "--teacher_weight", "2", "--batch_size", "2"])

    def targets(**plan):
        corpus = Corpus(CorpusPlan("one", **plan), Dataset.from_list(documents))
        keep_learnable(corpus, builder_of(student))
        teacher = teach([corpus], student.config, settings, Accelerator())
        (inputs,) = Batches([corpus], builder_of(student), student.config, settings, slice(None))[0]
        weight = round(inputs["soft_labels"].sum().item() / 2) if teacher else None
        return teacher, weight, sorted(inputs["keyphrase_counts"].tolist())

    usual, weight, counts = targets()
    assert (weight, counts) == (2, [2, 2])
    own, weight, counts = targets(teacher=str(tmp_path / "own"), teacher_weight=3, keeps_empty=True)
    assert (own == usual, weight, counts) == (False, 3, [0, 2])
    assert targets(labelled=False) == (usual, 2, [-1, 2])
    assert targets(taught=False)[:2] == (None, None)
    with pytest.raises(InputError, match="needs a --teacher"):
        targets(labelled=False, taught=False)
