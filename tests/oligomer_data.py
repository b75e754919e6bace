"""Made-up protein families with oligomer labels, for the tests of the quaternary steps."""

import gemmi
import numpy as np
import polars as pl

from warehouse.quaternary.methods.features import AMINO_ACIDS

SETTINGS = "[quaternary]\nfolds = 3\nrepeats = 2\n"


def random_sequence(rng, subunits=0):
    """Dimers are a little richer in alanine."""
    return "".join(rng.choice(list(AMINO_ACIDS + "A" * (subunits == 2)), 100))


def mutated(rng, sequence, share):
    letters = np.array(list(sequence))
    places = rng.choice(len(letters), int(share * len(letters)), replace=False)
    letters[places] = [rng.choice(list(AMINO_ACIDS.replace(old, ""))) for old in letters[places]]
    return "".join(letters)


def families(subunit_counts, prefix="p", seed=0):
    """Accession, subunits and sequence of two relatives for each count."""
    rng = np.random.default_rng(seed)
    rows = []
    for family, count in enumerate(subunit_counts):
        sequence = random_sequence(rng, count)
        rows.append((f"{prefix}{family:02d}a", count, sequence))
        rows.append((f"{prefix}{family:02d}b", count, mutated(rng, sequence, 0.3)))
    return rows


LABELS = families([2] * 22 + [4] * 14 + [3] * 6 + [1] * 6)
OLIGOMERS = [row for row in LABELS if row[1] > 1]
MIXED_LABELS = families(["heterodimer"] * 6, "m", seed=2)


def configure(warehouse, settings=SETTINGS):
    (warehouse.store.root / "warehouse.toml").write_text(settings)


def ingest(warehouse, rows, dataset="main", *, replace=False, settings=SETTINGS):
    path = warehouse.store.root.with_suffix(".csv")
    rows = [(name, str(state), sequence) for name, state, sequence in rows]
    pl.DataFrame(rows, ["accession", "subunits", "sequence"], orient="row").write_csv(path)
    warehouse.ingest_labels(path, dataset=dataset, replace=replace)
    configure(warehouse, settings)


def build(warehouse, step="quaternary"):
    return dict(warehouse.build(step).rows())


def write_fasta(path, records):
    path.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in records))
    return path


def write_entry(path, chains, *assemblies):
    """A PDB file of alpha carbons.

    `chains` has each one's sequence and accession. An assembly is its chains, how many times they
    occur, and who determined it.
    """
    lines, atoms = [], []
    for number, (members, copies, source) in enumerate(assemblies, start=1):
        lines.append(f"REMARK 350 BIOMOLECULE: {number}")
        if "author" in source:
            lines.append("REMARK 350 AUTHOR DETERMINED BIOLOGICAL UNIT: SOME")
        if "software" in source:
            lines.append("REMARK 350 SOFTWARE DETERMINED QUATERNARY STRUCTURE: SOME")
        lines.append(f"REMARK 350 APPLY THE FOLLOWING TO CHAINS: {', '.join(members)}")
        for copy in range(copies):
            for axis, row in enumerate(np.eye(3)):
                numbers = "".join(f"{value:10.6f}" for value in row) + f"{900.0 * copy:15.5f}"
                lines.append(f"REMARK 350   BIOMT{axis + 1} {copy + 1:3d}{numbers}")
    starts = {}
    for place, (chain, (sequence, accession)) in enumerate(chains.items()):
        if accession:
            # Another piece of the same protein follows the last.
            pieces = starts.setdefault(accession, {})
            first = pieces.setdefault(sequence, 1 + sum(map(len, pieces)))
            lines.append(
                f"DBREF  1ABC {chain}    1  {len(sequence):4d}  UNP    {accession:8} NAME_TEST    "
                f"{first:5d}  {first + len(sequence) - 1:5d}"
            )
        for number, letter in enumerate(sequence, start=1):
            name = gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA)
            xyz = f"{3.8 * number:8.3f}{20.0 * place:8.3f}{0:8.3f}"
            atoms.append(
                f"ATOM  {len(atoms) + 1:5d}  CA  {name} {chain}{number:4d}    {xyz}  1.00 20.00"
                "           C"
            )
        atoms.append("TER")
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line:80}\n" for line in [*lines, *atoms, "END"]))
    return path
