import re
import shlex
import shutil
from pathlib import Path

import builders
import polars as pl
import pytest
from builders import TABLES
from services import Archive

from warehouse import BatchError, QueryError, StoreError, Warehouse

FIRST = [builders.TRYPSIN, builders.STRUCTURES / "5mdh_A.pdb.gz"]
LATER = [builders.STRUCTURES / name for name in ("2fmj_A.pdb.gz", "1a8o.pdb.gz", "1npm_A.pdb.gz")]
# One of each way in which a table depends on others.
TABLES_TO_LOSE = (
    *("structures", "residues", "symmetry_copies", "assembly_chains", "template_atoms", "sites"),
    *(
        "candidates",
        "site_probabilities",
        "site_models",
        "mapped_segments",
        "proteins",
        "protein_features",
    ),
    *("quaternary_scores", "quaternary_model_arrays", "annotation_rows"),
)


def fill(warehouse, folder):
    for paths in (FIRST, LATER):
        warehouse.ingest_structures(paths)
    builders.store_triad_template(warehouse, folder, tolerance=6, max_rmsd=4)
    warehouse.ingest_sites(folder / "sites.csv")
    warehouse.ingest_proteins(folder / "proteins.tsv")
    warehouse.ingest_annotations(folder / "notes.csv", name="notes")
    warehouse.build()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    sites = [
        f"{name},s,M0173,A,{number},{residue},true\n"
        for name in ("1a0j_A", "2fmj_A", "1npm_A")
        for number, residue in builders.TRIAD
    ]
    (folder / "sites.csv").write_text(builders.SITE_HEADER + "".join(sites))
    (folder / "proteins.tsv").write_text(builders.protein_table(range(24)))
    (folder / "notes.csv").write_text("structure_id,note\n2fmj_A,mine\n")
    (folder / "store").mkdir()
    (folder / "store" / "warehouse.toml").write_text(builders.QUICK_SETTINGS)
    fill(warehouse := Warehouse(folder / "store", jobs=1), folder)
    return warehouse


@pytest.fixture
def store(whole, tmp_path):
    return Warehouse(shutil.copytree(whole.store.root, tmp_path / "store"), jobs=1)


def last_file(warehouse, table):
    return warehouse.store.root / warehouse.store.snapshot().files(TABLES[table])[-1].path


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


def manifests(warehouse):
    return sorted(warehouse.store.root.glob("snapshots/*.json"))


@pytest.mark.slow
@pytest.mark.parametrize("table", TABLES_TO_LOSE)
def test_ingest_and_build_bring_back_any_lost_file(store, whole, table):
    (flip_a_bit if len(table) % 2 else Path.unlink)(last_file(store, table))
    with pytest.raises(BatchError, match="warehouse repair"):
        store.verify()
    assert table in store.repair()["table"]
    store.verify()
    fill(store, whole.store.root.parent)
    builders.assert_same_tables(store, whole)


def test_it_names_what_is_lost_and_keeps_the_rest(store, run):
    last_file(store, "atoms").unlink()
    for command in (
        lambda: store.ingest_structures(LATER, replace=True),
        lambda: store.remove("structures", "2fmj_A"),
        lambda: store.scan("2fmj_A"),
        store.vacuum,
    ):
        with pytest.raises(StoreError, match=r"atoms/.*warehouse repair"):
            command()
    with pytest.raises(QueryError, match="warehouse repair"):
        store.sql("select sum(x) from atoms")
    result = run("repair", "--format", "csv")
    assert result.exit_code == 0 and "structures 3;" in result.stderr
    assert re.search(f"structures,2fmj_A,.*,ingest structures {LATER[0]}", result.stdout)
    assert store.sql("select list(structure_id order by 1) from structures").item().to_list() == [
        "1a0j_A",
        "5mdh_A",
    ]
    assert len(store.sql("from confident_sites")) == 1 and len(store.sql("from notes")) == 1


def test_the_printed_remedies_restore_each_entry_under_its_id(warehouse, run, tmp_path):
    for gene in ("lacZ", "trpA"):
        builders.write(builders.triad(), tmp_path / "models" / gene / "ranked_0.pdb")
    Archive(tmp_path / "pdb").release("1abc", builders.mmcif("2fmj_A"))
    (jess := tmp_path / "motifs" / "proteases" / "triad.jess").parent.mkdir(parents=True)
    jess.write_text(warehouse.template(builders.TRYPSIN, residues="57, 102, 195"))
    warehouse.ingest_structures(tmp_path / "models")
    warehouse.fetch_pdb("1abc", mirror=tmp_path / "pdb")
    warehouse.ingest_templates(tmp_path / "motifs", tolerance=3)
    before = Warehouse(shutil.copytree(warehouse.store.root, tmp_path / "before"))
    for table in ("atoms", "template_atoms"):
        shutil.rmtree(warehouse.store.root / "tables" / table)
    losses = warehouse.repair().filter(~pl.col("remedy").str.starts_with("see"))
    assert losses["lost"].to_list() == [
        "lacZ/ranked_0",
        "pdb_00001abc",
        "trpA/ranked_0",
        "proteases/triad",
    ]
    for words in map(shlex.split, losses["remedy"]):
        mirror = ["--mirror", tmp_path / "pdb"] * (words[0] == "fetch")
        assert run(*words, *mirror).exit_code == 0
    builders.assert_same_tables(warehouse, before)


def test_a_sound_store_is_left_alone(store):
    before = manifests(store)
    assert store.repair().is_empty() and manifests(store) == before


def test_vacuum_does_not_hide_damage(store):
    flip_a_bit(path := last_file(store, "atoms"))
    before = manifests(store)
    with pytest.raises(StoreError, match=r"checksum differs.*warehouse repair"):
        store.vacuum(keep=1, keep_days=0)
    assert path.exists() and manifests(store) == before


@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda path: path.write_text('{"format'),
        lambda path: path.write_text(path.read_text().replace('"atoms": [', '"atomr": [')),
    ],
)
@pytest.mark.parametrize("is_only", [False, True])
def test_the_last_manifest_comes_back_whole(store, whole, harm, is_only):
    if is_only:
        store.vacuum(keep=1, keep_days=0)
    harm(manifests(store)[-1])
    for command in (store.status, store.vacuum, store.build):
        with pytest.raises(StoreError, match=r"manifest.*warehouse repair"):
            command()
    assert store.repair()["lost"].to_list() == ["nothing"]
    builders.assert_same_tables(store, whole)


@pytest.mark.reads_catalog
def test_without_a_spare_the_snapshot_before_stands(tmp_path):
    released = Path(__file__).with_name("format_1") / "store"
    old = Warehouse(shutil.copytree(released, tmp_path / "old"), jobs=1)
    expected = old.sql("from atoms order by all")
    old.ingest_structures(LATER[1:])
    for folder in ("spare", "catalogs"):
        shutil.rmtree(old.store.root / folder)
    manifests(old)[0].write_text("")
    with pytest.raises(BatchError, match="manifest 10 is damaged"):
        old.verify()
    manifests(old)[-1].write_text("")
    assert old.repair()["lost"].to_list() == ["snapshot 10", "all changes after snapshot 12"]
    assert old.log()["snapshot"].to_list() == [14, 12, 11]
    old.vacuum(keep=1, keep_days=0)
    assert old.sql("from atoms order by all").equals(expected)


@pytest.mark.reads_catalog
def test_files_that_no_manifest_lists_are_set_aside(store):
    store.status()  # the catalog is then all that tells of a commit
    files = {path.name for path in store.store.root.glob("tables/*/*")}
    for folder in ("snapshots", "spare"):
        shutil.rmtree(store.store.root / folder)
    assert "set-aside" in store.repair()["cause"].item()
    store.vacuum(keep=1, keep_days=0)
    assert {path.name for path in store.store.root.glob("set-aside/tables/*/*")} == files
    assert store.ingest_structures(FIRST).added == 2
