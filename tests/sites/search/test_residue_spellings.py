"""Whatever is printed as a residue is read back as that residue, also by way of a Jess file."""

import random

import assemblies
import builders
import gemmi
import pytest
from polars.testing import assert_frame_equal

from warehouse import WarehouseError
from warehouse.ingest.formats.templates.jess import read_jess
from warehouse.ingest.formats.templates.template import LimitOptions, template_tables
from warehouse.sites.search.residues import parse_residues
from warehouse.sites.search.templates import find_template

CHAINS = ["", "A", "a", "B", "1", "2", "57", "AAA", "HIS", "E-2", "A1", "H2", "long_1"]
NAMES = ["HIS", "ASP", "MSE", "ZN", "K", "001", "A1AAB", "HOH"]


def structure_rows(places):
    return [
        {
            "residue_index": index,
            "chain": chain,
            "residue_number": number,
            "insertion_code": code,
            "residue_name": name,
            "parent_name": {"HIS": "HIS", "ASP": "ASP", "MSE": "MET"}.get(name),
            "sequence_position": index + 1 if name in NAMES[:3] else None,
        }
        for index, (name, number, code, chain) in enumerate(places)
    ]


def labels(rows):
    form = "{residue_name} {residue_number}{insertion_code} {chain}"
    return ", ".join(form.format_map(row).strip() for row in rows)


@pytest.mark.parametrize("seed", range(20))
def test_every_label_is_read_as_its_residue(seed):
    chance = random.Random(seed)
    chains = chance.sample(CHAINS, 5)
    places = [
        (name, number, code, chain)
        for chain in chains
        for number in (-57, -2, 0, 1, 2, 57, 257, 12345)
        for code in chance.sample(["", "", "A", "a", "B"], 1)
        for name in chance.sample(NAMES, 2)
    ]
    rows = structure_rows(places)
    copies = [{"chain": chain, "symmetry_copy": n} for chain in chains for n in (2, 12)]
    for row in rows:
        for ending in ("", "-2", "-12"):
            label = labels([row | {"chain": row["chain"] + ending}])
            name, _, place = label.partition(" ")
            for text in (label, f" {name.lower()}  {place} catalytic"):
                (found,) = parse_residues(text, "s", rows, copies)
                assert (labels([found]), found["residue_index"]) == (label, row["residue_index"])


def typed(text, chains=("A",)):
    numbers = [(-3, ""), (-1, ""), (57, ""), (58, ""), (58, "A"), (59, "")]
    rows = structure_rows([("HIS", *place, chain) for chain in chains for place in numbers])
    return parse_residues(text, "s", rows, [{"chain": chains[0], "symmetry_copy": 2}])


@pytest.mark.parametrize("chain", ["E", "AAA", "E-2", "H2", "1"])
@pytest.mark.parametrize("form", ["{}57", "{}:57", "57/{}", "57 {}", "His57 {}", "his {} 57"])
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_chains_of_any_name(chain, form, case):
    text = case(form.format(chain))
    if text == "157":
        with pytest.raises(WarehouseError, match="not a residue"):
            typed(text, [chain])
    else:
        assert labels(typed(text, [chain, "Z"])) == f"HIS 57 {chain}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (text, "HIS 57 B, HIS 58 B, HIS 58A B, HIS 59 B")
            for text in ("B57-59", "b57–59", "B:57-59", "57-59 B", "57-59B", "B57 - B59")
        ),
        ("B58A-59", "HIS 58A B, HIS 59 B"),
        ("B58-58A", "HIS 58 B, HIS 58A B"),
        ("A-3--1", "HIS -3 A, HIS -1 A"),
        ("57-58 A-2", "HIS 57 A-2, HIS 58 A-2"),
    ],
)
def test_ranges(text, expected):
    assert labels(typed(text, "AB")) == expected


@pytest.mark.parametrize("text", ["A59-57", "A57-60", "A57-B59", "HIS 57 A-59", "C57", "57-59"])
def test_what_names_no_one_stretch_is_refused(text):
    with pytest.raises(WarehouseError, match=r"not a residue|needs a chain"):
        typed(text, "AB")


def test_roles():
    rows = typed("A57-58 main_chain, ANY 59 A, PTM 58A A, ANY -1 A cofactor")
    assert [(row["residue_name"], row["role"]) for row in rows] == [
        ("HIS", "main_chain"),
        ("HIS", "main_chain"),
        (None, "main_chain"),
        (None, "modified"),
        (None, "cofactor_binding"),
    ]


def renamed(seed):
    """The triad across copies, with a tyrosine and a ligand, under awkward names and numbers."""
    chance = random.Random(seed)
    structure = assemblies.with_copies(builders.read(keep={57, 94, 102, 195}), "C2")
    chain = structure[0][0]
    builders.move(chain[3], assemblies.rotations("C2")[1], [0, 0, 0])
    chain.name = CHAINS[1:][seed % (len(CHAINS) - 1)]
    first = chance.choice([-1500, -3, 60, 9998, 12345])
    for residue, (step, code) in zip(chain, [(0, " "), (0, "A"), (1, " "), (90, "B")], strict=True):
        residue.seqid = gemmi.SeqId(first + step, code)
    chain[2].name = chance.choice(["ASP", "A1AAB"])
    printed = [f"{r.name} {str(r.seqid).strip()} {chain.name}" for r in chain]
    return structure, ", ".join(printed) + "-2"


@pytest.mark.parametrize("seed", range(12))
def test_a_jess_file_searches_as_its_residues_do(warehouse, tmp_path, seed):
    structure, residues = renamed(seed)
    warehouse.ingest_structures(builders.TRYPSIN, builders.write(structure, tmp_path / "s.cif"))
    (path := tmp_path / "t.jess").write_text(warehouse.template("s", residues=residues))
    direct, by_file = warehouse.search("s", residues=residues), warehouse.search(path)
    assert direct.filter(structure_id="s")["residues"].to_list() == [residues]
    assert_frame_equal(direct.drop("template_id"), by_file.drop("template_id"), check_exact=True)

    cut = find_template(warehouse.store.snapshot(), "s", residues, LimitOptions()).atoms
    read = template_tables([read_jess(path, "query")])[1]
    assert cut.drop(["role", "other_residues"]) == read.drop(["role", "other_residues"])

    pyjess = pytest.importorskip("pyjess")
    template = pyjess.Template.load(str(path))
    assert (len(template), template.dimension) == (len(cut), 4)


@pytest.mark.parametrize(("name", "element"), [("HOH", "O"), ("K", "K")])
def test_a_ligand_that_is_numbered_like_a_residue(warehouse, tmp_path, name, element):
    structure = builders.triad()
    ligand, atom = gemmi.Residue(), structure[0][0][2]["OG"][0].clone()
    ligand.name, ligand.seqid, ligand.het_flag = name, gemmi.SeqId(57, " "), "H"
    atom.name, atom.element = element, gemmi.Element(element)
    atom.pos += gemmi.Position(2, 2, 0)
    ligand.add_atom(atom)
    structure[0][0].add_residue(ligand)
    warehouse.ingest_structures(builders.write(structure, tmp_path / "s.cif"))
    residues = f"HIS 57 A, SER 195 A, {name} 57 A"
    assert warehouse.search(f"s: {residues} cofactor")["residues"][0] == residues

    (table := tmp_path / "t.csv").write_text(
        f"{builders.TEMPLATE_HEADER}t,F,s,A,57,{name},cofactor\nt,F,s,A,195,ANY,\n"
    )
    warehouse.ingest_templates(table)
    warehouse.ingest_sites(table)
    atoms = warehouse.sql("select atom_name from template_atoms order by atom_number")
    assert atoms.to_series().to_list() == [element, "N", "CA", "C", "O"]
    site = warehouse.sql("select residue_indexes, is_complete from annotated_sites")
    assert site.rows() == [([2, 3], True)]


@pytest.mark.parametrize(("name", "chain"), [("chain_aaa", "AAA"), ("chain_e2", "E-2")])
def test_real_files_with_long_chain_names(warehouse, real_data, tmp_path, name, chain):
    warehouse.ingest_structures(real_data / "faults" / f"{name}.cif.gz")
    residues = f"HIS 57 {chain}, ASP 102 {chain}, SER 195 {chain}"
    text = warehouse.template(name, residues=f"{chain}57, 102 {chain}, SER 195 {chain}")
    (tmp_path / "t.jess").write_text(text)
    best = warehouse.search(tmp_path / "t.jess").row(0, named=True)
    assert best["residues"] == residues and best["probability"] > 0.9
