"""Times `with_keyphrases` on `local[2]` against `hybridmatch extract --workers 2`.

python -m hybridmatch.eval.spark_overhead FILE [--texts N] [--model NAME]
"""

import argparse
import json
import os
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from pyspark.sql import SparkSession

from ..extractor import Extractor
from ..integrations import with_keyphrases

CORES = 2
# Enough to start both workers.
FEW_TEXTS = 140


def time_command(source: Path, model: str) -> float:
    start = perf_counter()
    arguments = [source, "--model", model, "--workers", CORES, "-o", source.with_suffix(".command.jsonl")]
    subprocess.run([sys.executable, "-m", "hybridmatch_cli", "extract", *map(str, arguments)], check=True)
    return perf_counter() - start


def time_spark(source: Path, model: str) -> float:
    """The first call also starts the JVM and the workers."""
    start = perf_counter()
    settings: dict[str, Any] = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    spark = SparkSession.builder.master(f"local[{CORES}]").config(map=settings).getOrCreate()
    frame = spark.read.schema("id long, text string").json(str(source)).repartition(CORES)
    with_keyphrases(frame, model=model).drop("text").write.json(str(source.with_suffix(".spark")))
    return perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="JSON Lines with a `text` in each, which are repeated as needed")
    parser.add_argument("--texts", type=int, default=2000)
    parser.add_argument("--model", default="english")
    options = parser.parse_args()
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    Extractor(options.model)  # converts the model, so that neither side has to

    lines = options.file.read_text(encoding="utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in islice(cycle(lines), FEW_TEXTS + options.texts)]
    with TemporaryDirectory() as folder:
        first, few, many = (Path(folder, f"{name}.jsonl") for name in ("first", "few", "many"))
        for path, own in ((first, texts[:FEW_TEXTS]), (few, texts[:FEW_TEXTS]), (many, texts)):
            path.write_text("".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(own)))
        seconds = {}
        for name, run in (("command", time_command), ("Spark", time_spark)):
            cold, short, long = (run(path, options.model) for path in (first, few, many))
            seconds[name] = long - short
            start_up = cold - FEW_TEXTS * seconds[name] / options.texts
            print(f"{name}: start-up {start_up:.1f} s, then {options.texts / seconds[name]:.0f} texts a second")
    characters = sum(map(len, texts[FEW_TEXTS:])) / seconds["Spark"] / CORES
    print(f"Spark takes {seconds['Spark'] / seconds['command']:.2f} times as long")
    print(f"Spark reads {characters:,.0f} characters a core-second")


if __name__ == "__main__":
    main()
