"""Made-up protein families with oligomer labels, for the tests of the quaternary steps."""

import numpy as np
import polars as pl

from warehouse.quaternary.methods.features import AMINO_ACIDS

SETTINGS = "[quaternary]\nfolds = 3\nrepeats = 2\n"


def random_sequence(rng, subunits=0):
    """Dimers are a little richer in alanine."""
    return "".join(rng.choice(list(AMINO_ACIDS + "A" * (subunits == 2)), 100))


def mutated(rng, sequence, share):
    letters = np.array(list(sequence))
    places = rng.choice(len(letters), int(share * len(letters)), replace=False)
    letters[places] = [rng.choice(list(AMINO_ACIDS.replace(old, ""))) for old in letters[places]]
    return "".join(letters)


def families(subunit_counts, prefix="p", seed=0):
    """Accession, subunits and sequence of two relatives for each count."""
    rng = np.random.default_rng(seed)
    rows = []
    for family, count in enumerate(subunit_counts):
        sequence = random_sequence(rng, count)
        rows.append((f"{prefix}{family:02d}a", count, sequence))
        rows.append((f"{prefix}{family:02d}b", count, mutated(rng, sequence, 0.3)))
    return rows


LABELS = families([2] * 22 + [4] * 14 + [3] * 6 + [1] * 6)
OLIGOMERS = [row for row in LABELS if row[1] > 1]


def configure(warehouse, settings=SETTINGS):
    (warehouse.store.root / "warehouse.toml").write_text(settings)


def ingest(warehouse, rows, dataset="main", *, replace=False, settings=SETTINGS):
    path = warehouse.store.root.with_suffix(".csv")
    pl.DataFrame(rows, ["accession", "subunits", "sequence"], orient="row").write_csv(path)
    warehouse.ingest_labels(path, dataset=dataset, replace=replace)
    configure(warehouse, settings)


def build(warehouse, step="quaternary"):
    return dict(warehouse.build(step).rows())


def write_fasta(path, records):
    path.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in records))
    return path
