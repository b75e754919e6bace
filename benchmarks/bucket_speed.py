"""The site study's store in a bucket and in a folder: times, and the bytes that one entry costs.

python -m benchmarks.bucket_speed [ENDPOINT]

ENDPOINT is an S3 server on loopback that takes the tests' dummy key; by default moto is started.
"""

import os
import sys
import uuid
from contextlib import nullcontext
from pathlib import Path

import boto3
import polars as pl

from benchmarks.common import data_folder, run_warehouse, show, work_folder
from tests import buckets
from warehouse.store.storage import open_storage

ENTRY_QUERIES = [
    f"from {view} where structure_id = 'pdb_00001acb'"
    for view in ("structures", "atoms", "predicted_sites", "enzyme_predictions", "chain_states")
]


def timings(store: Path | str) -> dict[str, float]:
    data = data_folder()
    limits = ("--tolerance", 6, "--max-rmsd", 4)
    commands = {
        "ingest structures": [data / "structures"],
        "ingest sites": [data / "enzymes" / "sites.tsv.gz"],
        "ingest templates": [data / "enzymes" / "templates.tsv", *limits],
        "build": [],
        "search": ["1acb: HIS 57 E, ASP 102 E, SER 195 E"],
        "sql": [ENTRY_QUERIES[2]],
    }
    return {
        name: run_warehouse(store, *name.split(), *rest).seconds for name, rest in commands.items()
    }


def fetched_shares(store: str, endpoint: str) -> pl.DataFrame:
    storage = open_storage(store)
    size = sum(e.size for folder in ("tables", "indexes") for e in storage.listing(folder).values())
    rows = []
    with buckets.Proxy(endpoint) as proxy:
        os.environ["AWS_ENDPOINT_URL"] = proxy.url
        for query in ENTRY_QUERIES:
            proxy.fetched.clear()
            run_warehouse(store, "sql", query)
            rows.append(
                (query.split()[1], len(proxy.fetched), sum(proxy.fetched) / 1e6, size / 1e6)
            )
    frame = pl.DataFrame(rows, ["view", "requests", "fetched_mb", "store_mb"], orient="row")
    return frame.with_columns(percent=100 * pl.col("fetched_mb") / pl.col("store_mb"))


def main(given: str = "") -> None:
    server = nullcontext(given) if given else buckets.moto_server()
    with work_folder() as folder, server as endpoint:
        name = uuid.uuid4().hex
        os.environ |= buckets.ENVIRONMENT | {"AWS_ENDPOINT_URL": endpoint}
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        boto3.client("s3").create_bucket(Bucket=name)
        on_disk, in_bucket = timings(folder / name), timings(f"s3://{name}/store")
        rows = [(c, on_disk[c], in_bucket[c], in_bucket[c] / on_disk[c]) for c in on_disk]
        columns = ["command", "folder_s", "bucket_s", "ratio"]
        show("Whole processes", pl.DataFrame(rows, columns, orient="row"), 2)
        show("One entry", fetched_shares(f"s3://{name}/store", endpoint), 2)


if __name__ == "__main__":
    main(*sys.argv[1:])
