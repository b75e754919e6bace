import gzip
import shutil

import builders
import gemmi
import pytest
from Bio.PDB import PDBParser

from warehouse import BatchError, Warehouse
from warehouse.basics.ids import to_structure_id
from warehouse.ingest.formats.structures import parsing

ENTRY = builders.text_of(builders.STRUCTURES / "1a8o.pdb.gz")
MMCIF = builders.text_of(next(builders.STRUCTURES.glob("*.cif.gz")))


def test_atoms_agree_with_biopython(warehouse, tmp_path):
    (path := tmp_path / "t.pdb").write_text(builders.text_of(builders.TRYPSIN))
    warehouse.ingest_structures(path)
    expected = [
        (*atom.get_parent().id[1:], atom.get_parent().resname, atom.id, atom.element, *atom.coord)
        for atom in PDBParser(QUIET=True).get_structure("t", path).get_atoms()
    ]
    query = """
        select residue_number, rpad(insertion_code, 1, ' '), residue_name, atom_name, element,
            x, y, z
        from atoms order by atom_index
    """
    assert warehouse.sql(query).rows() == expected


def test_header_and_chains(warehouse, tmp_path):
    (tmp_path / "PDB1A8O.ENT").write_text(ENTRY.replace("\n", "\r\n"))
    warehouse.ingest_structures(tmp_path)
    row = warehouse.sql("from structures join chains using (structure_id)").row(0, named=True)
    assert (row["structure_id"], row["pdb_id"], row["resolution"]) == ("pdb_00001a8o", "1a8o", 1.7)
    assert (row["uniprot_accession"], str(row["deposited_on"])) == ("P12497", "1998-03-27")
    assert row["sequence"].startswith("MDIRQGPKEP") and not row["is_predicted"]
    first = warehouse.sql(
        "select residue_name, parent_name from residues order by residue_index"
    ).row(0)
    assert first == ("MSE", "MET")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, "pdb_00001abc") for name in ("1abc", "1ABC", "pdb1abc", "PDB_00001ABC")),
        ("1e10", "pdb_00001e10"),
        ("pdb_10021abc", "pdb_10021abc"),
        ("AF-P69905-F1-model_v6", "AF-P69905-F1"),
        ("1abc_A", "1abc_A"),
    ],
)
def test_ids(name, expected):
    assert to_structure_id(name) == expected


def test_ingesting_twice_changes_nothing(warehouse, tmp_path):
    warehouse.ingest_structures(builders.TRYPSIN)
    (tmp_path / "1a0j_A.pdb").write_text(builders.text_of(builders.TRYPSIN))
    assert warehouse.ingest_structures(builders.TRYPSIN, tmp_path / "1a0j_A.pdb").unchanged == 1
    assert warehouse.store.snapshot().number == 1


def test_files_that_share_a_name(warehouse, tmp_path):
    first = builders.write(builders.triad(), tmp_path / "in" / "gene.1" / "ranked_0.pdb")
    second = builders.write(builders.read(), tmp_path / "in" / "gene.2" / "ranked_0.pdb")
    with pytest.raises(BatchError, match=f"{first}.*{second}"):
        warehouse.ingest_structures(first, second)
    warehouse.ingest_structures(first)
    with pytest.raises(BatchError, match=f"{second}.*{first}.*--replace"):
        warehouse.ingest_structures(second)
    assert warehouse.ingest_structures(second, replace=True).changed == 1
    warehouse.ingest_structures(tmp_path / "in")
    ids = warehouse.sql("select structure_id from structures order by all").to_series().to_list()
    assert ids == ["gene.1/ranked_0", "gene.2/ranked_0", "ranked_0"]


def cut(text, offset):
    return text[: text.index("\nATOM", len(text) * 3 // 4) + offset].encode()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("1a8o.pdb", None, "no such file"),
        ("1a8o.pdb", b"", "empty"),
        ("1a8o.pdb.gz", gzip.compress(b" \n"), "empty"),
        ("1a8o.pdb.gz", gzip.compress(ENTRY.encode())[:3000], "truncated"),
        ("1a8o.pdb.gz", ENTRY.encode(), "not valid gzip"),
        *(("1a8o.pdb", cut(ENTRY, offset), "truncated") for offset in (1, 3, 30, 62)),
        ("1a8o.pdb", cut(builders.text_of(builders.TRYPSIN), 62), "truncated"),
        ("1a8o.pdb", ENTRY.encode()[:900], "truncated"),
        ("1a8o.cif", cut(MMCIF, 30), "truncated"),
        ("1a8o.pdb", b">seq\nMKV\n", "not a PDB or mmCIF"),
        ("1a8o.cif", b"<html>404</html>", "not a PDB or mmCIF"),
        ("1a8o.pdb", bytes(range(256)) * 9, "not a PDB or mmCIF"),
        ("1a8o.pdb", builders.text_of(builders.TRYPSIN).replace("END", "").encode() * 2, "twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_harms_nothing(warehouse, tmp_path, name, content, cause):
    warehouse.ingest_structures(builders.STRUCTURES / "1a8o.pdb.gz")
    before = warehouse.sql("from atoms")
    path = tmp_path / name
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(BatchError, match=f"{path}: .*{cause}"):
        warehouse.ingest_structures(path, builders.TRYPSIN)
    assert warehouse.sql("from atoms where structure_id = 'pdb_00001a8o'").equals(before)
    assert len(warehouse.sql("from structures")) == 2
    assert warehouse.sql("select path from ingest_errors").item() == str(path)

    path.write_bytes(gzip.compress(ENTRY.encode()) if name.endswith("gz") else ENTRY.encode())
    warehouse.ingest_structures(path)
    assert warehouse.sql("from ingest_errors").is_empty()


def test_replace_changes_nothing_if_the_files_read_as_before(warehouse, tmp_path):
    names = ["1a8o.pdb.gz", "1a7g.cif.gz", "1lcd.pdb.gz"]
    warehouse.ingest_structures(*(builders.STRUCTURES / name for name in names))
    moved = [shutil.copy(builders.STRUCTURES / name, tmp_path) for name in names]
    batch = warehouse.ingest_structures(*moved, replace=True)
    assert (batch.unchanged, batch.changed, warehouse.store.snapshot().number) == (3, 0, 1)


@pytest.mark.parametrize(
    ("name", "misreading"),
    [
        ("looks_like_plddt", lambda *_: True),
        ("symmetry_copies", lambda *_: []),
        (
            "read_pdb",
            lambda text: [gemmi.read_pdb_string(text.replace(b"\nATOM    1", b"\nREMARK  1"))],
        ),
    ],
)
def test_replace_mends_what_was_misread(warehouse, tmp_path, monkeypatch, name, misreading):
    paths = [
        builders.TRYPSIN,
        builders.STRUCTURES / "1a8o.pdb.gz",
        builders.STRUCTURES / "3jqh.cif.gz",
    ]
    with monkeypatch.context() as patch:
        patch.setattr(parsing, name, misreading)
        warehouse.ingest_structures(*paths)
    warehouse.build("uniprot_mapping")
    assert warehouse.ingest_structures(*paths).unchanged == 3
    assert warehouse.ingest_structures(*paths, replace=True).changed > 0
    (fresh := Warehouse(tmp_path / "fresh", jobs=1)).ingest_structures(*paths)
    for store in (warehouse, fresh):
        store.build("uniprot_mapping")
    for table in ("structures", "residues", "atoms", "symmetry_copies", "uniprot_residues"):
        builders.assert_same_rows(warehouse, fresh, table)
