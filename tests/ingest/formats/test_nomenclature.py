import re

import pyarrow as pa
import pytest

from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature, shipped_entries
from warehouse.ingest.tables.sequences import ENZYME_NUMBERS


def stored(*rows):
    return pa.Table.from_pylist(
        [dict(zip(("ec", "name", "replaced_by"), row, strict=True)) for row in rows],
        ENZYME_NUMBERS.arrow_schema,
    )


@pytest.mark.parametrize(
    ("ec", "name"),
    [
        ("3.4.21.4", "Trypsin"),
        ("3.4.21.-", "Serine endopeptidase"),
        ("3.-.-.-", "Hydrolase"),
        ("2.7.11.-", "Protein-serine/threonine kinase"),
        ("2.1.-.-", "Transferase of one-carbon groups"),
        ("5.1.3.-", "Racemase or epimerase acting on carbohydrates and derivatives"),
        ("3.1.25.-", "Site-specific endodeoxyribonuclease specific for altered bases"),
        ("7.1.1.-", "Translocase of hydrons, linked to oxidoreductase reactions"),
        (
            "1.1.1.-",
            "Oxidoreductase acting on the CH-OH group of donors, "
            "with NAD(+) or NADP(+) as acceptor",
        ),
        ("4.98.1.1", "Protoporphyrin ferrochelatase"),
        ("4.99.1.1", None),
        ("3.4.21.9999", None),
    ],
)
def test_names(ec, name):
    assert Nomenclature().name(ec) == name


@pytest.mark.parametrize(
    ("ec", "current"),
    [
        ("4.99.1.1", ("4.98.1.1",)),
        ("3.6.1.34", ("7.1.2.2",)),  # by way of 3.6.3.14
        ("1.1.1.5", ("1.1.1.303", "1.1.1.304")),
        ("1.1.1.74", ("1.1.1.74",)),  # deleted
        ("3.4.21.-", ("3.4.21.-",)),
        ("unknown", ("unknown",)),
    ],
)
def test_transfers(ec, current):
    assert Nomenclature().current(ec) == current


def test_stored_rows_override_the_shipped_ones():
    rows = stored(("3.4.21.4", None, ["4.99.1.1"]), ("1.1.1.5", "Back in use", None))
    nomenclature = Nomenclature(rows)
    assert nomenclature.current("3.4.21.4") == ("4.98.1.1",)
    assert nomenclature.current("1.1.1.5") == ("1.1.1.5",)
    assert nomenclature.name("1.1.1.5") == "Back in use"
    assert Nomenclature(stored()).name("3.4.21.4") == "Trypsin"


def test_a_cycle_of_transfers_ends():
    nomenclature = Nomenclature(
        stored(
            ("1.1.1.1", None, ["1.1.1.2"]),
            ("1.1.1.2", None, ["1.1.1.1"]),
            ("1.1.1.3", None, ["1.1.1.1", "1.1.1.4"]),
        )
    )
    assert nomenclature.current("1.1.1.1") == ("1.1.1.1",)
    assert nomenclature.current("1.1.1.3") == ("1.1.1.4",)


def test_the_shipped_list_is_whole():
    entries = shipped_entries()
    assert {new for _, successors in entries.values() for new in successors} <= entries.keys()
    for ec, (name, _) in entries.items():
        if ec.endswith("-"):
            assert re.search(r"(ase|nzyme)\b", name) and not re.search(r"[^b]ases\b", name), ec
        elif name and ".n." not in ec:
            assert ec.rpartition(".")[0] + ".-" in entries, ec
