import polars as pl
import pytest

from warehouse.ingest.formats.templates import families
from warehouse.ingest.formats.templates.families import family_residues


@pytest.fixture(scope="module")
def residues():
    pytest.importorskip("enzymm")
    return pl.DataFrame(family_residues())


def test_beta_lactamase_has_its_curated_residues(residues):
    rows = residues.filter(family="M0002", is_reference=True)
    serine = rows.filter(residue_number=70).row(0, named=True)
    assert (serine["structure_id"], serine["chain"]) == ("pdb_00001btl", "A")
    assert (serine["residue_name"], serine["chain_position"]) == ("SER", 45)
    assert (serine["family_ec"], serine["accessions"]) == ("3.5.2.6", ["P62593"])
    assert "nucleophile" in serine["roles"]
    assert rows.filter(residue_number=237)["is_main_chain"].item()


def test_a_member_is_one_residue_of_the_reference_site(residues):
    assert not residues.select("family", "structure_id", "chain", "member").is_duplicated().any()
    kinds = residues.unique(["family", "member", "family_residue_name", "is_main_chain", "roles"])
    members = residues.filter("is_reference").unique(["family", "member"])
    assert len(kinds) == len(members)
    assert "" not in residues["residue_name"]


def test_a_site_of_two_chains_maps_onto_a_homologue_of_one(residues):
    rows = residues.filter(family="M0005")
    pairs = rows.filter("is_reference").join(rows.filter(structure_id="pdb_00004ci9"), on="member")
    found = set(pairs.select("chain", "residue_number", "residue_number_right").rows())
    assert {("A", 146, 150), ("B", 338, 372), ("B", 397, 429)} <= found


def test_the_cache_gives_the_same_rows_without_reading(residues, monkeypatch):
    family_residues()
    monkeypatch.delattr(families, "_read")
    assert pl.DataFrame(family_residues()).equals(residues)


def test_without_the_extra_there_are_no_families(monkeypatch):
    monkeypatch.setattr(families, "package_folder", lambda: None)
    rows = family_residues()
    assert (len(rows), rows.schema) == (0, families.SCHEMA)
