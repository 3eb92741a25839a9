import os
import shutil
import sys
from pathlib import Path

import pytest
from pyspark import SparkFiles
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from hybridmatch import Extractor
from hybridmatch.integrations import with_keyphrases
from hybridmatch.text_inputs import MAX_CHARACTERS

pytestmark = pytest.mark.skipif(not (shutil.which("java") or os.getenv("JAVA_HOME")), reason="Spark needs Java")

TEXTS = [
    "😀 Solar panels are cheap. A solar panel lasts for decades.",
    None,
    "The coral reef is dying, and solar panels can't save it.",
    "",
    "Nobody understands the income tax on a solar panel.",
]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # a short run gains nothing from more compiling
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def frame(spark):
    return spark.createDataFrame(list(enumerate(TEXTS)), "id int, text string").cache()


def column(frame, name="keyphrases"):
    return [row.asDict(recursive=True)[name] for row in sorted(frame.collect())]


@pytest.mark.parametrize("options", [{}, {"explain": True, "candidates": {"energy": ["solar panel"]}}])
def test_the_records_are_the_librarys(frame, options):
    result, extract = with_keyphrases(frame, **options), Extractor(**options)
    assert result.columns == ["id", "text", "keyphrases", "keyphrases_error"]
    assert column(result) == [extract(text or "") for text in TEXTS]
    assert column(result)[0]


def test_a_refused_text_is_marked_in_its_row(spark):
    text = sql.when(sql.col("id") == 0, sql.repeat(sql.lit("a"), MAX_CHARACTERS + 1 + sql.col("id").cast("int")))
    text = text.when(sql.col("id") == 1, sql.lit(b"caf\xe9").cast("string")).when(sql.col("id") == 2, TEXTS[0])
    too_long, not_utf8, good, null = with_keyphrases(spark.range(4, numPartitions=1), text, "a.b").collect()
    assert f"the limit is {MAX_CHARACTERS:,}" in too_long["a.b_error"]
    assert "not valid UTF-8" in not_utf8["a.b_error"]
    assert too_long["a.b"] == not_utf8["a.b"] == null["a.b"] == [] != good["a.b"]
    assert good["a.b_error"] is null["a.b_error"] is None


def test_a_checkpoint_is_sent_along_and_loaded_once_a_worker(frame, checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "own")
    result = with_keyphrases(frame.repartition(8), model=folder, top_k=2)
    shutil.rmtree(folder)
    assert column(result) == [Extractor(checkpoint)(text or "", top_k=2) for text in TEXTS]
    assert len(list(Path(SparkFiles.getRootDirectory()).rglob("config.json"))) in (1, 2)


def test_spark_aggregates_on_the_key_and_runs_the_model_once(frame, capsys):
    phrases = with_keyphrases(frame).where("keyphrases_error is null").select(sql.inline("keyphrases"))
    top = phrases.groupBy("key").count().orderBy(sql.desc("count"))
    top.explain()
    assert capsys.readouterr().out.count("ArrowEvalPython") == 1
    assert tuple(top.first()) == ("solarpanel", 3)


def test_mistakes_show_before_a_job_starts(frame):
    with pytest.raises(TypeError, match="id is int"):
        with_keyphrases(frame, "id")
    with pytest.raises(ValueError, match="column text already"):
        with_keyphrases(frame, output="Text")
    with pytest.raises(ValueError, match="top_k must be"):
        with_keyphrases(frame, top_k=0)
