"""Runs workloads on DuckDB: python duck.py THREADS NAME..."""
import pathlib
import sys
import time

import duckdb

for name in sys.argv[2:]:
    query = (pathlib.Path(__file__).parent / f"{name}.sql").read_text()
    db = duckdb.connect(config={"threads": int(sys.argv[1])})
    for _ in range(2):  # the second run is the one reported
        start = time.perf_counter()
        rows = db.execute(query).fetchall()
    print("RESULT", name, time.perf_counter() - start, *(cell for row in rows for cell in row))
