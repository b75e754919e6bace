"""The step `subunit_labels`: read the dataset `swissprot` from the proteins' SUBUNIT comments."""

import functools

import pyarrow as pa

from warehouse.basics.hashing import hash_bytes
from warehouse.basics.oligomers import MIXED
from warehouse.ingest.tables.sequences import OLIGOMER_LABELS, PROTEINS, TEXT_DATASET
from warehouse.quaternary.methods.subunit_text import read_subunits
from warehouse.quaternary.steps import LABELS_STEP
from warehouse.quaternary.tables import SUBUNIT_READINGS
from warehouse.store import Writer

CLEAVED = {"Autocatalytic cleavage", "Cleavage on pair of basic residues", "Zymogen"}  # keywords


def run(writer: Writer, jobs: int | None) -> str:
    parts = [SUBUNIT_READINGS.from_records([])]
    for part in writer.snapshot.read_parts(PROTEINS, ["accession", "subunit_text", "keywords"]):
        rows = zip(*part.filter(part["subunit_text"].is_valid()).to_pydict().values(), strict=True)
        records = [
            _reading(text, not CLEAVED.isdisjoint(keywords or ())) | {"accession": accession}
            for accession, text, keywords in rows
        ]
        parts.append(SUBUNIT_READINGS.from_records(records))
    readings = pa.concat_tables(parts)
    stored = writer.snapshot.read(SUBUNIT_READINGS, ["accession"])["accession"].to_pylist()
    writer.retire(SUBUNIT_READINGS, "accession", set(stored) - {*readings["accession"].to_pylist()})
    writer.merge(SUBUNIT_READINGS, readings)

    labels = readings.filter(readings["evidence"].is_valid())
    if len(labels):
        labels = labels.append_column("dataset", pa.repeat(TEXT_DATASET, len(labels)))
        writer.merge(OLIGOMER_LABELS, labels, by=["dataset"])
    else:
        writer.retire(OLIGOMER_LABELS, "dataset", [TEXT_DATASET])
    return f"{len(labels):,} labels from {len(readings):,} SUBUNIT comments"


@functools.lru_cache(maxsize=50_000)  # most entries share their comment with a whole family
def _reading(text: str, is_cleaved: bool) -> dict:
    reading = read_subunits(text, is_cleaved=is_cleaved)
    if reading.subunits == MIXED:
        reading = reading._replace(subunits=None, problem="a part of a mixed complex")
    return reading._asdict() | {
        "evidence_codes": reading.codes,
        "text_hash": hash_bytes(text.encode()),
        "version": LABELS_STEP.version,
    }
