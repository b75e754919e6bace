"""Ranks and physical sites against their definitions, on matches with many ties and overlaps."""

import random

import numpy as np
import pyarrow as pa
import pytest

from warehouse.sites.matching.ranking import described, ranked

FAMILIES = {"t": "A", "u": "A", "v": "B", "w": None, "x": "C"}
TEMPLATES = pa.table({"template_id": list(FAMILIES), "family": list(FAMILIES.values())})


@pytest.mark.parametrize("seed", range(20))
def test_against_the_definition(seed):
    chance = random.Random(seed)
    plddt = {(s, i): chance.choice([None, 69.5, 70, 95]) for s in "cab" for i in range(12)}
    rows = [
        {
            "structure_id": chance.choice("abc"),
            "candidate_id": f"c{number}",
            "template_id": chance.choice(list(FAMILIES)),
            "residue_indexes": chance.choices(range(12), k=chance.randint(2, 3)),
            "probability": chance.choice([0.1, 0.49, 0.5, 0.9]),
            "umd": chance.choice([0.5, 1.0]),
            **dict.fromkeys(("residues", "mds", "symmetry_copies")),
        }
        for number in range(chance.randint(1, 40))
    ]
    residues = np.array(
        [plddt[r["structure_id"], i] for r in rows for i in r["residue_indexes"]], float
    )
    given = pa.Table.from_pylist(rows)
    found = ranked(described(given, given["probability"], residues), TEMPLATES).to_pylist()

    rows.sort(key=lambda r: (r["structure_id"], -r["probability"], r["umd"], r["candidate_id"]))
    assert [row["candidate_id"] for row in found] == [row["candidate_id"] for row in rows]
    for row in found:
        own = [other for other in found if other["structure_id"] == row["structure_id"]]
        touching = [o for o in own if set(o["residue_indexes"]) & set(row["residue_indexes"])]
        leads = [other for other in own if other["site_rank"]]
        assert row["rank"] == own.index(row) + 1
        assert row["site_rank"] == (leads.index(row) + 1 if touching[0] is row else None)
        rivals = {FAMILIES[o["template_id"]] for o in touching if o["probability"] >= 0.5}
        others = sorted(rivals - {None, FAMILIES[row["template_id"]]})
        assert row["other_families"] == (others if row["site_rank"] else [])
        values = (plddt[row["structure_id"], index] for index in row["residue_indexes"])
        assert row["min_plddt"] == min(filter(None, values), default=None)
        assert row["is_confident"] == (row["probability"] >= 0.5 and row["min_plddt"] != 69.5)
