"""A search through the index finds what one in the tables does, after any change to the store."""

import random
import shutil

import builders
import gemmi
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from warehouse import BatchError, Warehouse
from warehouse.basics.errors import StoreError
from warehouse.sites.index import build, excerpt, sieve
from warehouse.sites.matching import pipeline
from warehouse.sites.search import finding

# Between them: conformers, selenomethionine, symmetry copies, hydrogens, metals, DNA, a haem.
SOURCES = ["4at1.pdb", "1a8o.pdb", "3jqh.cif", "4cup.cif", "2hhb.pdb", "1lcd.pdb", "1a0j_A.pdb"]
TRIAD = f"{builders.TRYPSIN}: 57, 102, 195"
ACROSS_COPIES = f"{builders.STRUCTURES}/1a8o.pdb.gz: MSE 185 A, TRP 184 A-2"
LARGEST = "from structures order by atom_count desc limit 4"


def source(name):
    return builders.STRUCTURES / f"{name}.gz"


def parts(warehouse):
    return set(warehouse.store.root.glob("indexes/parts/*.motifs*"))


def in_tables(warehouse, folder):
    """The same store without an index."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(warehouse.store.root, folder, ignore=shutil.ignore_patterns("indexes"))
    return Warehouse(folder, jobs=1)


def random_motif(chance, name):
    """Neighbours of a residue, which is an unusual one if there is any."""
    model = gemmi.read_structure(str(source(name)))[0]
    residues = [(chain.name, residue) for chain in model for residue in chain]
    unusual = [
        (chain, residue)
        for chain, residue in residues
        if (residue.het_flag == "H" and not residue.is_water()) or residue[-1].has_altloc()
    ]
    _, first = chance.choice(unusual or residues)
    residues.sort(key=lambda other: other[1][-1].pos.dist(first[-1].pos))
    labels = []
    for chain, residue in [residues[0], *chance.sample(residues[1:6], chance.randint(1, 3))]:
        is_protein = residue.find_atom("CA", "*") and residue.find_atom("N", "*")
        role = chance.choice(["", "", " main_chain", " cofactor_binding"]) if is_protein else ""
        spelled = "ASP/GLU" if residue.name in ("ASP", "GLU") else residue.name
        labels.append(f"{spelled} {residue.seqid} {chain}{role}")
    return f"{source(name)}: {', '.join(labels)}"


@pytest.fixture
def indexed(warehouse):
    warehouse.ingest_structures(builders.STRUCTURES.glob("1[a-d]*"))
    warehouse.build("motif_index")
    return warehouse


@pytest.mark.parametrize("seed", range(2))
def test_the_same_matches_through_adds_revisions_and_removals(
    warehouse, tmp_path, monkeypatch, seed
):
    for module, name, value in (
        (build, "PART_ATOMS", 12_000),
        (build, "BATCH_ATOMS", 3000),
        (sieve, "RESIDUES_AT_A_TIME", 40),
    ):
        monkeypatch.setattr(module, name, value)
    chance, held, found = random.Random(seed), set(), []
    for stage in range(4):
        for place in chance.sample(range(8), 3 if stage else 7):
            name = chance.choice(SOURCES) if stage else SOURCES[len(held)]
            held.add(f"s{place}")
            warehouse.ingest_structures(shutil.copy(source(name), tmp_path / f"s{place}.pdb.gz"))
        if stage:
            held.remove(name := chance.choice(sorted(held)))
            warehouse.remove("structures", name)
        if stage != 2:  # then the index lags behind
            warehouse.build("motif_index")
        if stage == 3:
            warehouse.vacuum(keep=1, keep_days=0)
        plain = in_tables(warehouse, tmp_path / "plain")
        for motif in [ACROSS_COPIES, *(random_motif(chance, n) for n in chance.sample(SOURCES, 3))]:
            options = {"tolerance": chance.uniform(0.8, 2.5), "missing": motif.count(",") // 3}
            found.append(warehouse.search(motif, **options))
            assert_frame_equal(found[-1], plain.search(motif, **options), check_exact=True)
    residues = " ".join(pl.concat(found)["residues"])
    assert all(part in residues for part in ("-2", "MSE"))


def test_every_stored_atom_comes_back(warehouse, monkeypatch):
    """With limits so wide that the sieve gives up, and takes all that has an atom of any kind."""
    warehouse.ingest_structures(map(source, SOURCES))
    warehouse.build("motif_index")
    batches = []

    def keep(wanted, batch):
        batches.append(batch)
        return finding.Found([], 0, 0, [])

    lines = [builders.jess_line(107, "C", "ANY", n, (3 * n, 0, 0)) for n in (1, 2, 3)]
    (motif := warehouse.store.root / "any.jess").write_text("".join(lines))
    monkeypatch.setattr(finding, "_in_batch", keep)
    monkeypatch.setattr(sieve, "SLACK", 1000)
    warehouse.search(motif, tolerance=20)
    (whole,), snapshot = batches, warehouse.store.snapshot()
    stored = pipeline.read_batch(snapshot, whole.ids, warehouse.store.settings().search)
    assert isinstance(whole, excerpt.Excerpt) and len(whole.ids) == len(SOURCES)
    for axis in "xyz":
        assert np.array_equal(getattr(whole.columns, axis), getattr(stored.columns, axis))
    assert [whole.kinds[k] for k in whole.kind] == [stored.kinds[k] for k in stored.kind]
    labels = (batch.columns.altloc_label[batch.columns.altloc] for batch in (whole, stored))
    assert np.array_equal(*labels)


def test_a_large_structure_far_from_the_origin(warehouse, tmp_path):
    structure, rng = builders.read(), np.random.default_rng(0)
    for number in range(60):
        chain = builders.read()[0][0].clone()
        chain.name = f"B{number}"
        builders.move(chain, np.eye(3), np.array([9000, 45 * number, 0]) + rng.uniform(0, 5, 3))
        structure[0].add_chain(chain)
    warehouse.ingest_structures(builders.write(structure, tmp_path / "row.cif"))
    motif = f"{builders.TRYPSIN}: 57, 102, 195, 193"
    expected = warehouse.search(motif)
    warehouse.build("motif_index")
    assert_frame_equal(warehouse.search(motif), expected, check_exact=True)
    exact = expected.filter(pl.col("rmsd") < 0.01)
    assert len(exact) == 61 and exact["probability"].min() > 0.9


@pytest.mark.parametrize("setting", ["assemblies", "modified_residues"])
def test_one_index_serves_any_settings(warehouse, tmp_path, setting):
    warehouse.ingest_structures(source("4at1.pdb"), source("1a8o.pdb"))
    warehouse.build("motif_index")
    motif = f"{source('1a8o.pdb')}: MSE 214 A, MSE 215 A"
    usual = warehouse.search(motif, tolerance=8, max_rmsd=5)
    (warehouse.store.root / "warehouse.toml").write_text(f"[search]\n{setting} = false\n")
    found = warehouse.search(motif, tolerance=8, max_rmsd=5)
    plain = in_tables(warehouse, tmp_path / "plain")
    assert_frame_equal(found, plain.search(motif, tolerance=8, max_rmsd=5), check_exact=True)
    assert 0 < len(found) < len(usual)


def test_a_search_of_an_indexed_store_reads_no_table(indexed):
    expected = indexed.search(TRIAD)
    shutil.rmtree(indexed.store.root / "tables")
    assert len(expected) > 3
    assert_frame_equal(indexed.search(TRIAD), expected)


def test_only_what_changed_is_packed_until_parts_are_many_or_outdated(indexed, monkeypatch):
    monkeypatch.setattr(build, "MOST_SMALL_PARTS", 2)
    (first,) = parts(indexed)
    for count, name in enumerate(("2fmj_A.pdb", "2aip_A.pdb"), start=2):
        indexed.ingest_structures(source(name))
        indexed.build("motif_index")
        assert len(parts(indexed)) == count
    assert all(5 * part.stat().st_size < first.stat().st_size for part in parts(indexed) - {first})
    indexed.remove("structures", "2aip_A", "2fmj_A", *indexed.sql(LARGEST)["structure_id"])
    indexed.build("motif_index")
    indexed.vacuum(keep=1, keep_days=0)
    (last,) = parts(indexed)
    assert last != first


def test_a_full_vacuum_erases_removed_structures(indexed):
    indexed.remove("structures", "1azz_A")
    indexed.vacuum(full=True, keep=1, keep_days=0)
    files = indexed.store.root.glob("indexes/parts/*")
    assert len(parts(indexed)) == 1 and not any(b"1azz_A" in path.read_bytes() for path in files)


def test_a_part_that_goes_during_a_search_changes_no_answer(indexed, monkeypatch):
    expected, (part,), plan = indexed.search(TRIAD), parts(indexed), finding.stretches
    monkeypatch.setattr(finding, "stretches", lambda *given: part.unlink() or plan(*given))
    assert_frame_equal(indexed.search(TRIAD), expected)


def test_a_lost_part_changes_no_answer_and_is_made_again(indexed):
    expected, (part,) = indexed.search(TRIAD), parts(indexed)
    content = part.read_bytes()
    part.write_bytes(content[:1000])
    assert_frame_equal(indexed.search(TRIAD), expected)
    assert "index is missing" in indexed.build("motif_index", dry_run=True)["outcome"].item()
    assert indexed.build("motif_index")["outcome"].item() == "made its index again"
    assert part.read_bytes() == content


def test_verify_and_repair_see_to_a_damaged_part(indexed):
    expected, (part,) = indexed.search(TRIAD), parts(indexed)
    part.write_bytes(part.read_bytes()[::-1])
    with pytest.raises(StoreError, match="warehouse repair"):
        indexed.search(TRIAD)
    with pytest.raises(BatchError, match="checksum differs"):
        indexed.verify()
    assert indexed.repair().select("table", "remedy").rows() == [("indexes", "build")]
    assert_frame_equal(indexed.search(TRIAD), expected)


def test_a_new_template_is_searched_through_the_index(indexed, tmp_path, monkeypatch):
    builders.store_triad_template(indexed, tmp_path, tolerance=4)
    indexed.build("candidates")
    (tmp_path / "pair.jess").write_text(indexed.template("1a0j_A: 57, 195"))
    indexed.ingest_templates(tmp_path / "pair.jess")
    plain = in_tables(indexed, tmp_path / "plain")
    plain.build("candidates")
    monkeypatch.delattr(pipeline, "read_batch")
    indexed.build("candidates")
    builders.assert_same_tables(indexed, plain)
    assert indexed.sql("select count(distinct template_id) from candidates").item() == 2


def test_real_motifs_in_real_structures(warehouse, tmp_path, real_data):
    paths = sorted((real_data / "structures").iterdir())[::4]
    warehouse.ingest_structures(paths, (real_data / "alphafold").iterdir())
    warehouse.build("motif_index")
    plain, chance = in_tables(warehouse, tmp_path / "plain"), random.Random(0)
    for name in SOURCES * 3:
        motif = random_motif(chance, name)
        found = warehouse.search(motif, tolerance=1.2)
        assert_frame_equal(found, plain.search(motif, tolerance=1.2), check_exact=True)
