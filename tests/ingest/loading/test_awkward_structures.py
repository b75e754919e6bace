"""Kinds of structure file that break other tools."""

import gzip

import builders
import gemmi
import pytest

from warehouse import BatchError
from warehouse.ingest.formats import files
from warehouse.ingest.formats.structures import parsing

CIF_COLUMNS = (
    "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id "
    "pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_seq_id auth_asym_id"
)


def line(name, residue, number, *, chain="A", altloc=" ", code=" ", element="", x=0, record="ATOM"):
    return (
        f"{record:6}    1 {name:4}{altloc}{residue:>3} {chain}{number:4d}{code}   "
        f"{x:8.3f}   0.000   0.000  1.00 20.00          {element:>2}".rstrip()
        + "\n"
    )


def peptide(**options):
    return "".join(line(" CA", "GLY", n, x=3.8 * n, **options) for n in (1, 2, 3))


@pytest.fixture
def stored(warehouse, tmp_path):
    def ingest(text, query, name="model.pdb"):
        (tmp_path / name).write_text(text + "END\n" * name.endswith("pdb"))
        warehouse.ingest_structures(tmp_path / name)
        return warehouse.sql(query).rows()

    return ingest


@pytest.mark.parametrize("chain", ["1", "ABCD", "NA"])
def test_chain_ids_stay_as_written(warehouse, tmp_path, chain):
    structure = builders.triad()
    structure[0][0].name = chain
    warehouse.ingest_structures(builders.write(structure, tmp_path / "model.cif"))
    sites = tmp_path / "sites.csv"
    sites.write_text(builders.SITE_HEADER + f"model,s,F,{chain},57,HIS,true\n")
    warehouse.ingest_sites(sites)
    assert warehouse.sql("select chain, problem from site_residues").rows() == [(chain, None)]


def test_chains_that_differ_only_in_case(stored):
    rows = stored(peptide(chain="A") + peptide(chain="a"), "select chain, sequence from chains")
    assert rows == [("A", "GGG"), ("a", "GGG")]


def test_negative_numbers_and_insertion_codes(stored):
    places = [(-1, " "), (0, " "), (60, " "), (60, "A"), (60, "B")]
    text = "".join(line(" CA", "GLY", number, code=code) for number, code in places)
    rows = stored(text, "select residue_number, insertion_code, sequence_position from residues")
    assert rows == [(-1, "", 1), (0, "", 2), (60, "", 3), (60, "A", 4), (60, "B", 5)]


def test_numeric_altlocs_and_two_residue_types_at_one_position(stored):
    text = peptide() + line(" CA", "SER", 4, altloc="1") + line(" CA", "PRO", 4, altloc="2")
    query = """
        select residue_index, residue_name, altloc, sequence
        from atoms join chains using (structure_id) where residue_number = 4 order by altloc
    """
    assert stored(text, query) == [(3, "SER", "1", "GGGS"), (3, "PRO", "2", "GGGS")]


def test_five_letter_and_all_digit_ligands(stored):
    rows = [f"ATOM {n} C CA . GLY A {n} ? {n} 0 0 1 20 {n} A" for n in (1, 2, 3)]
    for number, name in enumerate(["A1LU6", "017", "1E2"], start=4):
        rows.append(f"HETATM {number} C C1 . {name} L{number} . ? {number} 0 0 1 20 {number} A")
    tags = [f"_atom_site.{tag}" for tag in CIF_COLUMNS.split()]
    query = "select residue_name from residues where sequence_position is null"
    found = stored("\n".join(["data_x", "loop_", *tags, *rows, "#\n"]), query, "model.cif")
    assert found == [("A1LU6",), ("017",), ("1E2",)]


@pytest.mark.parametrize(
    ("record", "name", "element"), [("HETATM", "CA", "CA"), ("ATOM", " CA", "")]
)
def test_calcium_is_no_alpha_carbon(stored, record, name, element):
    text = peptide() + line(name, "CA", 4, element=element, record=record)
    query = """
        select element, sequence from atoms join chains using (structure_id)
        where residue_number >= 3 order by atom_index
    """
    assert stored(text, query) == [("C", "GGG"), ("CA", "GGG")]


def test_old_mac_line_ends(warehouse, tmp_path):
    (tmp_path / "model.pdb").write_bytes(peptide().replace("\n", "\r").encode() + b"END\r")
    warehouse.ingest_structures(tmp_path / "model.pdb")
    assert warehouse.sql("select sequence from chains").item() == "GGG"


def test_only_the_first_nmr_model(stored):
    text = "".join(f"MODEL     {n:4d}\n{line(' CA', 'GLY', 1, x=n)}ENDMDL\n" for n in (1, 2))
    assert stored(text, "select x from atoms") == [(1.0,)]


@pytest.mark.parametrize("has_column", [True, False])
def test_elements_of_hydrogen_and_deuterium(stored, has_column):
    atoms = {" CA": "C", " CD": "C", " NE2": "N", " HA": "H", "HE21": "H", "1HG": "H", "HG12": "H"}
    atoms |= {" D": "D", "DE22": "D"}
    text = "".join(line(name, "GLN", 1, element=e * has_column) for name, e in atoms.items())
    assert stored(text, "select element from atoms") == [(e,) for e in atoms.values()]


def test_an_id_that_reads_as_a_number(stored, warehouse, tmp_path):
    assert stored(peptide(), "select pdb_id from structures", "1e10.pdb") == [("1e10",)]
    (path := tmp_path / "sites.csv").write_text(builders.SITE_HEADER + "1E10,s,F,A,1,GLY,true\n")
    warehouse.ingest_sites(path)
    assert warehouse.sql("select structure_id from annotated_sites").item() == "pdb_00001e10"


def test_odd_names_and_titles_stay_text(stored, run):
    name, title = '=1+1 it\'s "<script>" [é*]; --', "=1+1 '); DROP VIEW ATOMS; <SCRIPT>"
    rows = stored(
        f"TITLE     {title}\n{peptide()}",
        "select structure_id, title from structures",
        f"{name}.pdb",
    )
    assert rows == [(name, title)]
    assert (
        run("sql", "select title from structures", "--format", "tsv").stdout == f"title\n'{title}\n"
    )


def test_limits_on_size_and_atoms(warehouse, tmp_path, monkeypatch):
    with (huge := tmp_path / "huge.pdb").open("wb") as stream:
        stream.truncate(files.MAX_FILE_BYTES + 1)
    monkeypatch.setattr(parsing, "MAX_ATOMS", 100)
    with pytest.raises(BatchError) as raised:
        warehouse.ingest_structures(huge, builders.TRYPSIN)
    assert "larger than the limit of 1,024 MB" in str(raised.value)
    assert "1,660 atoms, which is over the limit of 100" in str(raised.value)


def atom_records(path):
    """(name, x) of the first model's atoms, read without a structure library."""
    text = gzip.decompress(path.read_bytes()).decode()
    if ".cif" in path.name:
        table = gemmi.cif.read_string(text)[0].find("_atom_site.", ["label_atom_id", "Cartn_x"])
        return [(row.str(0), float(row[1])) for row in table]
    lines = text.partition("\nENDMDL")[0].splitlines()
    return [(a[12:16].strip(), float(a[30:38])) for a in lines if a.startswith(("ATOM", "HETATM"))]


def test_real_awkward_files(warehouse, real_data):
    warehouse.ingest_structures(real_data / "awkward_structures")
    query = """
        select source_path, list((atom_name, round(x::double, 3))::struct(name text, x double))
        from atoms join structures using (structure_id) group by all
    """
    rows = warehouse.sql(query).rows()
    assert len(rows) == 14
    for path, atoms in rows:
        expected = atom_records(real_data / path)
        assert sorted(tuple(atom.values()) for atom in atoms) == sorted(expected), path
    lengths = dict(
        warehouse.sql("select structure_id, sum(len(sequence)) from chains group by all").rows()
    )
    assert "pdb_00001bna" not in lengths  # DNA
    assert [lengths[f"pdb_0000{name}"] for name in ("1lcd", "5pti", "1a8o", "1k6p")] == [
        51,
        58,
        70,
        198,
    ]
