"""Runs workloads on PySpark's RDD API: python spark.py MASTER NAME..."""
import math
import sys
import time
from operator import add

from pyspark import SparkConf, SparkContext

MASK = 0xFFFFFFFF


def run_filter(sc):
    return [sc.textFile("log.txt").filter(lambda line: "ERROR" in line).count()]


def sum_of_squares(pairs):
    return [pairs.values().map(lambda x: x * x).sum()]


def run_words(sc):
    return sum_of_squares(sc.textFile("words.txt").flatMap(str.split).map(lambda w: (w, 1)).reduceByKey(add))


def rows(sc, path, separator=","):
    return sc.textFile(path).map(lambda line: line.split(separator))


def run_sum(sc):
    return sum_of_squares(rows(sc, "sales.txt").map(lambda f: (f[1], int(f[2]))).reduceByKey(add))


def run_join(sc):
    orders = rows(sc, "orders.txt").map(lambda f: (int(f[1]), int(f[2])))
    customers = rows(sc, "customers.txt").map(lambda f: (int(f[0]), f[2]))
    totals = orders.join(customers).map(lambda r: (r[1][1], r[1][0])).reduceByKey(add).collect()
    return [cell for row in sorted(totals) for cell in row]


def run_sort(sc):
    def digest(pairs):
        code, power = 0, 1
        for key, _ in pairs:
            code, power = (code * 31 + key) & MASK, power * 31 & MASK
        yield code, power

    total = 0
    for code, power in rows(sc, "pairs.txt").map(lambda f: (int(f[0]), int(f[1]))).sortByKey().mapPartitions(digest).collect():
        total = (total * power + code) & MASK
    return [total]


def run_logistic(sc):
    points = rows(sc, "points.txt", " ").map(lambda f: (float(f[0]), [float(x) for x in f[1:]])).cache()
    n, w = points.count(), [0.0] * 10

    def gradient(point):
        y, xs = point
        scale = (1 / (1 + math.exp(-y * sum(a * x for a, x in zip(w, xs)))) - 1) * y
        return [scale * x for x in xs]

    for _ in range(20):
        total = points.map(gradient).reduce(lambda a, b: list(map(add, a, b)))
        w = [a - g / n for a, g in zip(w, total)]
    points.unpersist()
    return w


def run_pagerank(sc):
    links = rows(sc, "edges.txt", " ").map(lambda f: (int(f[0]), int(f[1]))).groupByKey().mapValues(list).cache()
    ranks = links.mapValues(lambda _: 1.0)
    for _ in range(10):
        shares = links.join(ranks, links.getNumPartitions()).values().flatMap(lambda r: [(to, r[1] / len(r[0])) for to in r[0]])
        ranks = shares.reduceByKey(add).mapValues(lambda total: 0.15 + 0.85 * total)
    return sum_of_squares(ranks)


context = SparkContext(conf=SparkConf().setMaster(sys.argv[1]).setAppName("rddbench"))
context.parallelize(range(1000)).map(lambda x: (x % 7, x)).reduceByKey(add).count()  # starts the workers
for name in sys.argv[2:]:
    start = time.perf_counter()
    answer = globals()["run_" + name](context)
    print("RESULT", name, time.perf_counter() - start, *answer)
