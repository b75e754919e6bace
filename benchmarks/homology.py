"""Accuracy and cost of homology search and clustering.

python -m benchmarks.homology clusters|recall|cluster-scale|search-scale
"""

import argparse
import csv
import gzip
import resource
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.common import data_folder
from warehouse.basics.process import core_count
from warehouse.compute.homology import align, cluster, find_homologues
from warehouse.compute.homology.alignment import align_pairs
from warehouse.compute.homology.sequences import pack
from warehouse.compute.homology.statistics import MAX_EVALUE, evalues

POOL = "prokaryotic_homo_oligomers"


def read(name: str) -> list[dict[str, str]]:
    path = Path(data_folder(), "quaternary", f"{name}.tsv.gz")
    with gzip.open(path, "rt") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@contextmanager
def measured(name: str) -> Iterator[None]:
    cpu, wall = time.process_time(), time.perf_counter()
    yield
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{name}: {cpu:.1f} s CPU, {wall:.1f} s wall, peak so far {peak:.2f} GB", flush=True)


def describe(representatives: np.ndarray) -> None:
    sizes = np.unique(representatives, return_counts=True)[1]
    print(f"{len(sizes)} clusters, the largest of {np.sort(sizes)[::-1][:3].tolist()}")


def clusters() -> None:
    """Agreement with MMseqs2, and the cost of each function on real sequences."""
    rows = read(POOL)
    sequences = [row["sequence"] for row in rows]
    with measured(f"cluster, {len(sequences)} sequences"):
        representatives = cluster(sequences)
    describe(representatives)
    for column in ("mmseqs_cluster50", "mmseqs_cluster30"):
        members = defaultdict(list)
        for row, representative in zip(rows, representatives, strict=True):
            members[row[column]].append(representative)
        groups = [group for group in members.values() if len(group) > 1]
        print(f"{column}: {sum(len(set(group)) > 1 for group in groups)} of {len(groups)} split")
    with measured("find_homologues"):
        find_homologues(sequences)
    pairs = np.random.default_rng(0).integers(len(sequences), size=(100_000, 2))
    with measured("align, 100,000 random pairs"):
        for a, b in pairs:
            align(sequences[a], sequences[b])


def recall() -> None:
    """The share of significant pairs found, against aligning every pair of a random subset."""
    pool = [row["sequence"] for row in read(POOL)]
    chosen = np.random.default_rng(0).permutation(len(pool))[:1500]
    sequences = [pool[i] for i in chosen]
    packed = pack(sequences)
    a, b = np.triu_indices(len(sequences), 1)
    with measured(f"exhaustive, {len(a)} pairs"):
        truth = align_pairs(packed, packed, a, b, core_count(None))

    # Hidden among unrelated sequences, the subset meets the settings for large inputs.
    rng = np.random.default_rng(1)
    decoys = [shuffled(pool[i], rng) for i in rng.integers(len(pool), size=98_500)]
    for targets in (sequences, sequences + decoys):
        residues = sum(map(len, targets))
        with measured(f"{len(sequences)} queries, {len(targets)} targets"):
            hits = find_homologues(sequences, targets, min_identity=0)
        is_found = np.isin(a << 32 | b, hits.query << 32 | hits.target)
        is_significant = evalues(truth.bit_score, packed.lengths[a], residues) <= MAX_EVALUE
        for low, high in ((0.3, 1.1), (0.4, 1.1), (0.3, 0.4), (0.25, 0.3), (0, 0.25)):
            wanted = is_significant & (truth.identity >= low) & (truth.identity < high)
            print(
                f"identity {low:.0%} to {min(high, 1):.0%}: {is_found[wanted].sum()} of"
                f" {wanted.sum()} ({is_found[wanted].mean():.1%})"
            )
        print(f"hits on shuffled sequences: {(hits.target >= len(sequences)).sum()}")


def shuffled(sequence: str, rng: np.random.Generator) -> str:
    return rng.permutation(np.frombuffer(sequence.encode(), np.uint8)).tobytes().decode()


def mutated(sequence: str, rng: np.random.Generator) -> str:
    """5-50% of the residues redrawn from the sequence itself, and 1% deleted."""
    letters = np.frombuffer(sequence.encode(), np.uint8)
    is_redrawn = rng.random(len(letters)) < rng.uniform(0.05, 0.5)
    letters = np.where(is_redrawn, rng.choice(letters, len(letters)), letters)
    return letters[rng.random(len(letters)) > 0.01].tobytes().decode()


def large_set() -> list[str]:
    """Real sequences, a family of 10,000 mutants, 40,000 other mutants, and shuffled copies."""
    rng = np.random.default_rng(0)
    real = list(dict.fromkeys(row["sequence"] for row in read(POOL) + read("all_kingdoms")))
    sequences = real + [mutated(real[0], rng) for _ in range(10_000)]
    sequences += [mutated(real[i], rng) for i in rng.integers(len(real), size=40_000)]
    rest = rng.integers(len(real), size=100_000 - len(sequences))
    sequences += [shuffled(real[i], rng) for i in rest]
    print(f"{len(real)} real, {len(rest)} shuffled, {sum(map(len, sequences))} residues")
    return sequences


def cluster_scale() -> None:
    sequences = large_set()
    with measured("cluster"):
        describe(cluster(sequences))


def search_scale() -> None:
    sequences = large_set()
    with measured("find_homologues"):
        print(f"{len(find_homologues(sequences).query)} rows")


if __name__ == "__main__":
    benchmarks = {
        "clusters": clusters,
        "recall": recall,
        "cluster-scale": cluster_scale,
        "search-scale": search_scale,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    run = benchmarks[parser.parse_args().benchmark]
    cluster(["ACDEFGHIKLMNPQRSTVWY", "ACDEFGHIKLMNPQRSTVW"])  # compile outside the timings
    align("A", "A")
    run()
