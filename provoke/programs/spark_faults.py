"""One Spark session that evaluates many expressions, and prints each one's traceback after a mark."""

import json
import sys
import traceback
from pathlib import Path

from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.getOrCreate()
orders = spark.createDataFrame([(1, "n/a", [1])], "id int, code string, tags array<int>")
orders.createOrReplaceTempView("orders")
orders.write.parquet("orders.parquet")


def jdbc(query="select 1", at="db.acme.test:5432/shop", **changes):
    login = {"user": "etl", "password": "example", "driver": "org.postgresql.Driver", "socketTimeout": "5"}
    return (
        spark.read.format("jdbc")
        .options(url=f"jdbc:postgresql://{at}", query=query, **login | changes)
        .load()
    )


def udf(function):
    return orders.select(functions.udf(function)("code"))


def sql(text):
    return spark.sql(text)


for expression in json.loads(Path(sys.argv[1]).read_text()):
    print("=== case", flush=True)
    try:
        eval(f"{expression}.collect()")
    except Exception:
        traceback.print_exc()
print("=== case", flush=True)
