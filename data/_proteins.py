"""Choose Swiss-Prot entries, and join subunit counts to sequences."""

import math
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from Bio import SeqIO

from ._packages import read_text

SWISS_PROT_FILES = (
    "doc/python-biopython-doc/Tests/SwissProt/*",
    "doc/python-biopython-doc/Tests/Registry/EDD_RAT.dat.gz",
    "doc/libswiss-perl/examples/SWISS100.dat",
    "doc/libswiss-perl/examples/varsplic.dat.gz",
    "EMBOSS/test/swiss/seq.dat",
    "EMBOSS/test/data/uniprotft.sw",
    "EMBOSS/test/data/amir.swiss",
)
SWISS_PROT_COUNT = 65
SWISS_PROT_ENTRY = re.compile(r"^ID   \w+ +(?:Reviewed|STANDARD);.*?^//\n", re.M | re.S)
HOMO_OLIGOMER = re.compile(r"homo-?\w*mer", re.IGNORECASE)

ORGANISMS = {"iJL1678b-ME": "Escherichia coli", "iJT964-ME": "Bacillus subtilis"}
MAX_MONOMERS = MAX_MIXED = 200


class Oligomer(NamedTuple):
    accession: str
    subunits: int
    evidence: str
    organism: str
    sequence: str


def swiss_prot(share: Path) -> list[str]:
    """Return the homo-oligomers and then the newest other entries, each in its last version."""
    entries = [
        entry
        for pattern in SWISS_PROT_FILES
        for path in sorted(share.glob(pattern))
        if path.is_file() and not path.name.endswith((".xml", ".xml.gz"))
        for entry in SWISS_PROT_ENTRY.findall(read_text(path))
        if "non-profit" not in entry  # the restrictive notice of some old releases
    ]
    latest = {_accession(entry): entry for entry in sorted(entries, key=_year)}
    ranked = sorted(latest.values(), key=lambda x: (not _is_homo_oligomer(x), -_year(x), len(x)))
    newest = [entry for entry in ranked if "CC BY 4.0" in entry]
    chosen = list(dict.fromkeys(newest + ranked))[:SWISS_PROT_COUNT]
    return sorted(chosen, key=_accession)


def _accession(entry: str) -> str:
    return re.findall(r"^AC   (\w+)", entry, re.M)[0]


def _year(entry: str) -> int:
    return max(map(int, re.findall(r"^DT   \d\d-\w+-(\d{4})", entry, re.M)))


def _is_homo_oligomer(entry: str) -> bool:
    comments = re.findall(r"^CC   -!- SUBUNIT:.*\n(?:CC       .*\n)*", entry, re.M)
    return any(HOMO_OLIGOMER.search(comment) for comment in comments)


def oligomers(coralme: zipfile.Path) -> list[Oligomer]:
    by_accession: dict[str, set[Oligomer]] = defaultdict(set)
    for model in ORGANISMS:
        for row in _model_oligomers(coralme, model):
            by_accession[row.accession].add(row)
    rows = sorted(versions.pop() for versions in by_accession.values() if len(versions) == 1)
    monomers = [row for row in rows if row.subunits == 1]
    spaced = monomers[:: math.ceil(len(monomers) / MAX_MONOMERS)]
    return sorted(spaced + [row for row in rows if row.subunits > 1])


def mixed_complexes(coralme: zipfile.Path) -> list[tuple[str, ...]]:
    """Rows like those of `oligomers`, for genes whose only complexes are with other genes."""
    rows = {}
    for model, organism in ORGANISMS.items():
        folder = coralme / model / "building_data"
        counts, in_mixed_complex = _complexes(folder)
        proteins = _proteins_by_gene(folder / "genome.gb")
        for gene in sorted((in_mixed_complex - counts.keys()) & proteins.keys()):
            accession, sequence = proteins[gene]
            rows[accession] = (accession, "hetero-oligomer", "BioCyc", organism, sequence)
    return sorted(rows.values())[:: math.ceil(len(rows) / MAX_MIXED)]


def _complexes(folder: zipfile.Path) -> tuple[dict[str, set[int]], set[str]]:
    """The counts of each gene in complexes of its own, and the genes of mixed complexes."""
    counts: dict[str, set[int]] = defaultdict(set)
    in_mixed_complex: set[str] = set()
    for line in (folder / "protein_complexes.txt").read_text(encoding="utf-8").splitlines():
        parts = re.findall(r"(\w+)\((\d*)\)", line.split("\t")[2]) if line else []
        if len(parts) > 1:
            in_mixed_complex.update(gene for gene, _ in parts)
        elif parts and parts[0][1]:
            counts[parts[0][0]].add(int(parts[0][1]))
    return counts, in_mixed_complex


def _model_oligomers(coralme: zipfile.Path, model: str) -> Iterator[Oligomer]:
    folder = coralme / model / "building_data"
    counts, in_mixed_complex = _complexes(folder)
    proteins = _proteins_by_gene(folder / "genome.gb")
    for gene, stated in counts.items():
        if len(stated) > 1 or gene not in proteins:
            continue
        (subunits,) = stated
        if subunits > 1 or gene not in in_mixed_complex:
            accession, sequence = proteins[gene]
            yield Oligomer(accession, subunits, "BioCyc", ORGANISMS[model], sequence)


def _proteins_by_gene(genome: zipfile.Path) -> dict[str, tuple[str, str]]:
    """Map current and old locus tags to accession and sequence."""
    with genome.open(encoding="utf-8") as handle:
        features = [x for record in SeqIO.parse(handle, "genbank") for x in record.features]
    proteins: dict[str, tuple[str, str]] = {}
    for feature in features:
        fields = feature.qualifiers
        if "translation" not in fields or "locus_tag" not in fields:
            continue
        uniprot = [x.split(":")[1] for x in fields.get("db_xref", []) if x.startswith("UniProtKB")]
        accession = (uniprot or fields["locus_tag"])[0]
        for tag in fields["locus_tag"] + fields.get("old_locus_tag", []):
            proteins.setdefault(tag, (accession, fields["translation"][0]))
    return proteins
