"""Small inputs for tests, cut from the sample or made up."""

import functools
import gzip
from pathlib import Path

import gemmi
import numpy as np
import polars as pl
from polars.testing import assert_frame_equal
from scipy.spatial.transform import Rotation

from warehouse.subjects import SCHEMA

TABLES = {table.name: table for table in SCHEMA.tables}
STRUCTURES = Path(__file__).parents[1] / "data" / "structures"
TRYPSIN = STRUCTURES / "1a0j_A.pdb.gz"
TEMPLATE_HEADER = "template_id,family,structure_id,chain,residue_number,residue_name,role\n"
SITE_HEADER = "structure_id,site_id,family,chain,residue_number,residue_name,is_complete\n"
TRIAD = ((57, "HIS"), (102, "ASP"), (195, "SER"))
QUICK_SETTINGS = "[sites]\ntrials = 1\n[quaternary]\nrepeats = 1\nfolds = 3\n"
# What says when and how something was stored, and so differs with the history.
BOOKKEEPING = {
    "templates": ["revision"],
    "searches": ["template_revision", "template_revisions", "snapshots"],
}


def text_of(path):
    return gzip.decompress(path.read_bytes()).decode()


def read(path=TRYPSIN, keep=None):
    """A gemmi structure, with only the residues numbered in `keep`."""
    structure = gemmi.read_structure(str(path))
    for chain in structure[0] if keep else ():
        for index in reversed(range(len(chain))):
            if chain[index].seqid.num not in keep or chain[index].seqid.icode != " ":
                del chain[index]
    return structure


def triad():
    return read(keep={number for number, _ in TRIAD})


def write(structure, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    structure.setup_entities()
    if path.suffix == ".cif":
        structure.make_mmcif_document().write_file(str(path))
    else:
        structure.write_pdb(str(path))
    return path


def mutated(structure, number, name="ALA"):
    """With a residue renamed, and cut back to its beta carbon."""
    residue = structure[0][0][str(number)][0]
    residue.name = name
    for index in reversed(range(len(residue))):
        if residue[index].name not in ("N", "CA", "C", "O", "CB"):
            del residue[index]
    return structure


def in_reverse(structure):
    """The same atoms, in a chain that runs the other way."""
    chain = gemmi.Chain("A")
    for number, residue in enumerate(reversed(structure[0][0]), start=1):
        chain.add_residue(residue).seqid = gemmi.SeqId(number, " ")
    del structure[0][0]
    structure[0].add_chain(chain)
    return structure


def move(part, matrix, shift):
    """Apply a motion to a model, a chain or a residue."""
    for item in part:
        if isinstance(item, gemmi.Atom):
            item.pos = gemmi.Position(*(matrix @ item.pos.tolist() + shift))
        else:
            move(item, matrix, shift)


def move_at_random(structure, seed):
    rng = np.random.default_rng(seed)
    move(structure[0], Rotation.random(rng=rng).as_matrix(), rng.uniform(-200, 200, 3))


def store_triad_template(warehouse, folder, **limits):
    """Store trypsin, and the template `triad` cut from it."""
    warehouse.ingest_structures(TRYPSIN)
    rows = "".join(f"triad,M0173,1a0j_A,A,{number},{name},catalytic\n" for number, name in TRIAD)
    (path := folder / "templates.csv").write_text(TEMPLATE_HEADER + rows)
    warehouse.ingest_templates(path, **limits)


def jess_line(mode, name, residue, number, xyz, others="", weight=0.0, chain="A"):
    x, y, z = xyz
    return (
        f"ATOM  {mode:5d}  {name:3}Z{residue:3} {chain}{number:4d}    "
        f"{x:8.3f}{y:8.3f}{z:8.3f} {others:5}{weight:5.2f} \n"
    )


def assert_same_rows(first, second, table, ignore=()):
    """Two warehouses hold the same rows of a table or view, in any order."""
    query = f"select * {'exclude (' + ', '.join(ignore) + ')' if ignore else ''} from {table}"
    frames = [warehouse.sql(f"from ({query}) order by all") for warehouse in (first, second)]
    assert_frame_equal(*frames, rel_tol=1e-9, abs_tol=1e-12)


def assert_same_tables(first, second):
    """Two warehouses hold the same data and results, whatever their histories."""
    snapshots = [warehouse.store.snapshot() for warehouse in (first, second)]
    for name in TABLES.keys() - {"removals", "release_changes"}:
        table, ignored = TABLES[name], BOOKKEEPING.get(name, [])
        frames = (
            pl.DataFrame(each.read(table)).sort(table.key).drop(ignored) for each in snapshots
        )
        assert_frame_equal(*frames, rel_tol=1e-9, abs_tol=1e-12)


def protein_table(numbers):
    """A UniProt export of made-up dimers and tetramers, in pairs of homologues, and of trypsin."""
    rows = [("P35033", gemmi.one_letter_code([residue.name for residue in read()[0][0]]), "", "")]
    for number in numbers:
        letters = np.random.default_rng(number // 2).choice(list("ACDEFGHIKLMNPQRSTVWY"), 80)
        state = f"SUBUNIT: Homo{'di' if number % 4 < 2 else 'tetra'}mer."
        rows.append((f"P{number:05d}", "".join(letters)[number % 2 :], state, "ACT_SITE 5"))
    header = ("Entry", "Sequence", "Subunit structure", "Active site")
    return "".join("\t".join(row) + "\n" for row in [header, *rows])


@functools.cache
def mmcif(name, title="A title"):
    """A structure of the sample, as the bytes of an mmCIF file."""
    structure = read(STRUCTURES / f"{name}.pdb.gz")
    structure.info["_struct.title"] = title
    structure.setup_entities()
    return structure.make_mmcif_document().as_string().encode()
