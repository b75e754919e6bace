"""Structure files as predictors and simulation programs write them."""

import builders
import gemmi
import pytest

from warehouse import BatchError, Warehouse

ATOMS = [
    line.ljust(80)
    for line in builders.text_of(builders.TRYPSIN).splitlines()
    if line.startswith("ATOM")
]
SEQUENCE = gemmi.one_letter_code([line[17:20] for line in ATOMS if line[12:16] == " CA "])
TRIAD = "HIS 57 A, ASP 102 A, SER 195 A"
CHAINS = "select chain, sequence from chains order by chain"
PLDDT = "select is_predicted, min(plddt) from structures, residues group by all"


def put(lines, column, text):
    """With `text`, or what it gives for each line, written from `column` on."""
    texts = [text(line) if callable(text) else text for line in lines]
    return [
        line[:column] + new + line[column + len(new) :]
        for line, new in zip(lines, texts, strict=True)
    ]


def renamed(lines, names):
    return put(lines, 17, lambda line: names.get(line[17:20], ""))


def shifted(lines, distance=70):
    return put(lines, 30, lambda line: f"{float(line[30:38]) + distance:8.3f}")


def ligand(name, atom_names, chain="B"):
    return [
        f"HETATM    1  {atom:3} {name:3} {chain} 900    {60 + 1.5 * n:8.3f}   0.000   0.000  1.00"
        f"{70 + 3 * n:6.2f}           {atom[0]}"
        for n, atom in enumerate(atom_names.split())
    ]


def with_plddt(scale=1):
    def plddt(line):
        number = int(line[22:26])
        return f"{(45 if number == 102 else 60 + number % 40) * scale:6.2f}"

    return put(ATOMS, 60, plddt)


def mmcif(lines, without=()):
    structure = gemmi.read_pdb_string("\n".join(lines) + "\n")
    structure.setup_entities()
    block = structure.make_mmcif_block()
    for column in without:
        block.find_mmcif_category("_atom_site.").loop.remove_column(f"_atom_site.{column}")
    return block.as_string().splitlines()


@pytest.fixture
def write(tmp_path):
    def write(lines, name="model.pdb"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text("\n".join(lines) + "\n")
        return path

    return write


@pytest.fixture
def stored(warehouse, write):
    def ingest(lines, query, name="model.pdb"):
        warehouse.ingest_structures(write(lines, name))
        return warehouse.sql(query).rows()

    return ingest


@pytest.fixture(scope="module")
def scanner(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scanner")
    builders.store_triad_template(warehouse := Warehouse(folder / "store", jobs=1), folder)
    return warehouse


@pytest.mark.parametrize(
    "lines",
    [
        [*with_plddt(), "TER", *ligand("LIG", "C1 C2 C3")],
        [*with_plddt(0.01), "TER", *ligand("LIG", "C1 C2 C3")],
        put(renamed(with_plddt(), {"MET": "MSE"}), 60, lambda a: " 88.00" * ("SD  MSE" in a)),
        put(with_plddt(), 60, lambda line: "  0.00" * (line[12:16] == " OD2")),
        put(
            put(with_plddt(), 76, lambda a: " H" * (" CB " in a)),
            60,
            lambda a: "  5.00" * (" CB " in a),
        ),
    ],
    ids=["ligand", "scale of 1", "modified residue", "added atoms", "hydrogens"],
)
def test_plddt_is_known_by_the_protein_alone(stored, lines):
    assert stored(lines, PLDDT) == [(True, pytest.approx(45))]


def test_refined_b_factors_are_no_plddt(stored):
    assert stored([*with_plddt(), "TER", *ligand("HOH", "O")], PLDDT) == [(False, None)]


@pytest.mark.parametrize(
    "lines",
    [
        *(["PARENT N/A", *put(ATOMS, 60, f"{b:6.2f}")] for b in (0, 1, 50, 100)),
        ["PARENT N/A", *put(ATOMS, 60, lambda line: f"{int(line[22:26]) % 2:6.2f}")],
        ["PARENT N/A", *put(ATOMS, 60, "  1.00"), "TER", *ligand("LIG", "C1 C2")],
        ["PARENT N/A", *(line[:54] for line in ATOMS)],
        ["PARENT N/A", *with_plddt(0.05)],
        [*mmcif(ATOMS, ["B_iso_or_equiv"]), "_ma_qa_metric.id 1"],
    ],
)
def test_a_model_without_confidences(stored, lines):
    assert stored(lines, PLDDT) == [(True, None)]


def test_plddt_in_modelcifs_own_table(stored):
    structure = builders.triad()
    structure.setup_entities()
    structure.assign_label_seq_id(force=True)
    block = structure.make_mmcif_block()
    block.find_mmcif_category("_atom_site.").loop.remove_column("_atom_site.B_iso_or_equiv")
    block.set_mmcif_category("_ma_qa_metric", {"id": [1], "type": ["pLDDT"]})
    local = {"metric_id": [1] * 3, "metric_value": [90, 45, 80]}
    local["label_asym_id"] = [residue.subchain for residue in structure[0][0]]
    local["label_seq_id"] = [residue.label_seq for residue in structure[0][0]]
    block.set_mmcif_category("_ma_qa_metric_local", local)
    assert stored([block.as_string()], "select plddt from residues") == [(90,), (45,), (80,)]


@pytest.mark.parametrize(
    "names",
    [
        {"HIS": "HISD", "CYS": "CYS2", "LYS": "LYSH", "ASP": "ASPP"},
        {"HIS": "HID", "CYS": "CYX", "ASP": "ASH", "ILE": "NILE", "TYR": "CTYR"},
        {"HIS": "HSE", "LYS": "LSN", "ARG": "ARN", "GLU": "GLUP", "GLY": "GLYM"},
    ],
)
@pytest.mark.parametrize("chain", ["A", " "])
@pytest.mark.parametrize("record", ["ATOM  ", "HETATM"])
def test_residue_names_of_force_fields(stored, scanner, write, names, chain, record):
    lines = put(ATOMS, 0, lambda line: record * (line[17:20] in names))
    lines = [line[:66] for line in put(renamed(lines, names), 21, chain)]
    assert stored(lines, CHAINS) == [(chain.strip(), SEQUENCE)]
    expected = TRIAD.replace("HIS", names["HIS"]).replace("ASP", names.get("ASP", "ASP"))
    found = scanner.scan(write(lines))["residues"].to_list()
    assert found == [expected.replace(" A,", ",").removesuffix(" A") if chain == " " else expected]


def test_two_letter_chains_are_no_residue_names(stored):
    lines = [*put(ATOMS, 20, "DE"), "TER", *put(shifted(ATOMS), 20, " E"), "TER"]
    assert stored(lines, CHAINS) == [("DE", SEQUENCE), ("E", SEQUENCE)]


def test_solvent_of_four_letters_and_ions(stored):
    solvent = [*ligand("SOD", "SOD", " "), *put(ligand("TIP", "OH2", " "), 17, "TIP3  901")]
    lines = [line[:66] for line in [*ATOMS, "TER", *put(solvent, 0, "ATOM  ")]]
    query = "select chain, residue_name, element from atoms where residue_number >= 900"
    assert stored(lines, query) == [("", "SOD", "NA"), ("", "TIP3", "O")]


@pytest.mark.parametrize(
    ("name", "atom_names"),
    [("HSE", "N CA C O CB CG OD"), ("LYN", "N CA C O CB CG CD CE NZ NT"), ("CYN", "C N")],
)
def test_ligands_that_share_a_force_fields_name(stored, name, atom_names):
    query = "select parent_name, sequence_position from residues where residue_number = 900"
    assert stored([*ATOMS, *ligand(name, atom_names, "A")], query) == [(None, None)]


def test_atom_names_of_force_fields(stored):
    last = ATOMS[-1][22:27]
    lines = put(ATOMS, 12, lambda line: " CD " * (line[12:20] == " CD1 ILE"))
    lines = put(
        lines, 12, lambda a: {" O  ": " OT1", " OXT": " OC2"}.get(a[12:16], "") * (last in a[22:27])
    )
    lines = [line[:66] for line in put(lines, 12, lambda line: line[13:16] + " ")]
    expected = [(line[12:16].strip(), line[13]) for line in ATOMS]
    assert stored(lines, "select atom_name, element from atoms order by atom_index") == expected


@pytest.mark.parametrize("chain", [" ", "P"])
@pytest.mark.parametrize("between", [[], ["TER"]])
def test_segments_tell_chains_apart(stored, scanner, write, chain, between):
    atoms = put(ATOMS, 21, chain)
    lines = [*put(atoms, 72, "PROA"), *between, *put(shifted(atoms), 72, "PROB"), "END"]
    assert stored(lines, CHAINS) == [("PROA", SEQUENCE), ("PROB", SEQUENCE)]
    found = scanner.scan(write(lines))["residues"].sort().to_list()
    assert found == [f"HIS 57 {c}, ASP 102 {c}, SER 195 {c}" for c in ("PROA", "PROB")]


def test_segments_that_are_parts_of_a_chain(stored):
    lines = put(ATOMS, 72, lambda line: "DOM1" if int(line[22:26]) < 100 else "DOM2")
    assert stored(lines, CHAINS) == [("A", SEQUENCE)]


def test_alignment_positions_are_no_segments(stored):
    lines = put(put(ATOMS, 21, " "), 72, lambda line: f"{int(line[22:26]):04d}")
    assert stored(lines, CHAINS) == [("", SEQUENCE)]


def test_protein_after_a_ter_record(stored):
    cut = next(n for n, line in enumerate(ATOMS) if line[22:26] == " 102")
    assert stored([*ATOMS[:cut], "TER", *ATOMS[cut:], "END"], CHAINS) == [("A", SEQUENCE)]


def test_a_bound_dipeptide_is_no_part_of_the_chain(stored):
    dipeptide = [line for line in ATOMS if line[22:26] in ("  16", "  17")]
    lines = [*ATOMS, "TER", *put(put(shifted(dipeptide), 0, "HETATM"), 23, "9"), "END"]
    assert stored(lines, CHAINS) == [("A", SEQUENCE)]


def as_pdb(lines):
    return [*lines, "TER", "END"]


def as_model(lines):
    return ["MODEL        1", *lines, "ENDMDL", "END   "]


@pytest.mark.parametrize("form", [as_pdb, as_model, mmcif])
class TestJoinedFiles:
    def test_all_atoms_are_stored(self, stored, warehouse, form):
        parts = [ATOMS, put(shifted(ATOMS), 21, "B"), ligand("LIG", "C1 C2", "A")]
        lines = [line for part in parts for line in form(part)]
        assert stored(lines, CHAINS) == [("A", SEQUENCE), ("B", SEQUENCE)]
        assert len(warehouse.sql("from atoms")) == 2 * len(ATOMS) + 2

    def test_frames_are_models(self, stored, form):
        rows = stored([*form(ATOMS), *form(shifted(ATOMS, 1))], "select x from atoms")
        assert [x for (x,) in rows] == pytest.approx([float(line[30:38]) for line in ATOMS])

    @pytest.mark.parametrize("other", [renamed(ATOMS, {"SER": "ALA"}), shifted(ATOMS)])
    def test_chains_that_clash_are_refused(self, stored, form, other):
        with pytest.raises(BatchError, match="number 2 has residue 16 of chain 'A' again"):
            stored([*form(ATOMS), *form(other)], CHAINS)


def test_files_joined_without_a_line_ending(stored):
    first, *rest = put(shifted(ATOMS), 21, "B")
    assert stored([*ATOMS, f"END{first}", *rest], "select count(*) from atoms") == [(3320,)]


def test_a_fault_in_a_later_part_is_named_by_its_line(stored):
    with pytest.raises(BatchError, match=f"line {len(ATOMS) + 3}:"):
        stored([*as_pdb(ATOMS), *as_pdb([ATOMS[0][:40]])], CHAINS)


@pytest.mark.parametrize(
    "without", [["label_alt_id"], ["id"], ["label_asym_id"], ["type_symbol", "label_seq_id"]]
)
def test_mmcif_with_few_columns(stored, warehouse, without):
    lines = ["data_notes", "_audit.revision_id 1", *mmcif(ATOMS, without)]
    assert stored(lines, CHAINS, "model.cif") == [("A", SEQUENCE)]
    assert warehouse.sql("select element from atoms").rows() == [(line[13],) for line in ATOMS]


def test_a_needed_mmcif_column_is_named(stored):
    with pytest.raises(BatchError, match=r"no column _atom_site\.Cartn_y"):
        stored(mmcif(ATOMS, ["Cartn_y"]), CHAINS, "model.cif")


def test_one_model_in_two_formats(warehouse, scanner, write):
    # AlphaFold's PDB files list a residue's atoms in another order.
    starts = {line[22:27]: n for n, line in enumerate(ATOMS)}
    pdb = write(sorted(ATOMS, key=lambda line: (starts[line[22:27]], line[12:16])), "in/m.pdb")
    warehouse.ingest_structures(pdb)
    cif = write(mmcif(ATOMS), "in/m.cif")
    assert warehouse.ingest_structures(pdb.parent).changed == 1
    assert warehouse.ingest_structures(pdb, cif).unchanged == 1
    assert warehouse.sql("select structure_id, source_path from structures").rows() == [
        ("m", str(cif))
    ]
    assert scanner.scan(pdb.parent).select("structure_id", "residues").rows() == [("m", TRIAD)]


@pytest.mark.parametrize("other", [shifted(ATOMS), ATOMS[1:], with_plddt(), put(ATOMS, 21, "B")])
def test_two_models_in_two_formats(warehouse, scanner, write, other):
    cif, pdb = write(mmcif(ATOMS), "in/m.cif"), write(other, "in/m.pdb")
    with pytest.raises(BatchError, match=f"{cif}: it differs from {pdb}"):
        warehouse.ingest_structures(pdb.parent)
    assert scanner.scan(pdb.parent, top=1)["structure_id"].to_list() == [str(cif), str(pdb)]


@pytest.mark.parametrize(
    ("name", "query", "expected"),
    [
        (
            "model_with_ligand.pdb.gz",
            "select plddt from residues where residue_number = 57",
            [(pytest.approx(39.51),)],
        ),
        ("model_without_b.cif.gz", PLDDT, [(True, None)]),
        ("model_b_all_one.pdb.gz", PLDDT, [(True, None)]),
        ("two_models.zip", "select structure_id from structures", [("a",), ("b",)]),
        ("afdb_folder", "select structure_id from structures", [("AF-V9WDR2-F1",)]),
        ("joined_with_end.pdb.gz", "select count(*) from atoms", [(2773,)]),
        *(
            (name, "select chain, len(replace(sequence, 'X', '')) from chains", expected)
            for name, expected in {
                "four_letter_residues.pdb.gz": [("E", 241)],
                "segid_dimer.pdb.gz": [("PROA", 241), ("PROB", 241)],
                "hetatm_hid.pdb.gz": [("E", 241)],
                "no_label_alt_id.cif.gz": [("E", 241)],
            }.items()
        ),
    ],
)
def test_real_faults(warehouse, real_data, name, query, expected):
    warehouse.ingest_structures(real_data / "faults" / name)
    assert warehouse.sql(query).rows() == expected
