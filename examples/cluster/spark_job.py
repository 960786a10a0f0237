"""Exports many captures to Parquet on Spark's executors, and prints the combined per-range table as CSV.

    spark-submit spark_job.py tables captures/*.sqlite

Every executor needs nsysq on its PATH, and must see the captures and the output folder under the same paths.
"""
from __future__ import annotations

import csv
import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession


def export(capture: str, folder: str) -> None:
    subprocess.run(["nsysq", "export", "--format", "parquet", "-o", folder, "--", capture], check=True)


def main(folder: str, *captures: str) -> None:
    tables = Path(folder).resolve()
    paths = [str(Path(capture).resolve()) for capture in captures]
    spark = SparkSession.builder.appName("nsysq").getOrCreate()
    spark.sparkContext.parallelize(paths, len(paths)).foreach(lambda path: export(path, str(tables)))
    spark.read.parquet(f"file://{tables}/range_totals").createOrReplaceTempView("range_totals")
    combined = spark.sql(Path(__file__).with_name("combined.sql").read_text())
    csv.writer(sys.stdout).writerows([combined.columns, *combined.collect()])


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
