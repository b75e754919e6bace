"""The library search against pyjess, on one core: the same hits, and how much faster.

python -m benchmarks.search_speed [STRUCTURES]
"""

import random
import sys
from pathlib import Path

import gemmi
import pyarrow as pa
import pyjess

from benchmarks.common import Stopwatch, data_folder, search_and_score
from warehouse.compute.search import Searcher, StructureBatch, TemplateSet
from warehouse.ingest.formats.structures import parse_structure, structure_tables
from warehouse.ingest.formats.templates.library import library_folder, library_tables
from warehouse.ingest.tables.structures import ATOMS, RESIDUES, SYMMETRY_COPIES

BATCH = 100

Best = dict[tuple[str, str], float]  # the least RMSD, by (structure, template)


def without_pyjess_faults(path: Path) -> str | None:
    """The structure as PDB text with one conformer, and a number of its own for each residue."""
    structure = gemmi.read_structure(str(path))
    del structure[1:]
    structure.remove_alternative_conformations()
    residues = [residue for chain in structure[0] for residue in chain]
    if len(residues) > 9999 or any(len(chain.name) > 1 for chain in structure[0]):
        return None
    for number, residue in enumerate(residues, start=1):
        residue.seqid = gemmi.SeqId(number, " ")
    return structure.make_pdb_string(gemmi.PdbWriteOptions(minimal=True))


def library_for_pyjess(templates: pa.Table) -> dict[float, pyjess.Jess]:
    by_tolerance: dict[float, list[pyjess.Template]] = {}
    for row in templates.to_pylist():
        text = (library_folder() / f"{row['template_id']}.template.pdb").read_text()
        template = pyjess.Template.loads(text, id=row["template_id"])
        by_tolerance.setdefault(row["tolerance"], []).append(template)
    return {tolerance: pyjess.Jess(group) for tolerance, group in by_tolerance.items()}


def run_pyjess(library: dict[float, pyjess.Jess], texts: dict[str, str], watch: Stopwatch) -> Best:
    best = {}
    for name, text in texts.items():
        molecule = pyjess.Molecule.loads(text, format="pdb")
        with watch:
            for cutoff, jess in library.items():
                hits = jess.query(
                    molecule, 2, cutoff, cutoff, best_match=True, ignore_chain="residues"
                )
                best |= {(name, hit.template().id): hit.rmsd for hit in hits}
    return best


def run_ours(
    searcher: Searcher, texts: dict[str, str], plain: Stopwatch, ranked: Stopwatch
) -> Best:
    entries = [parse_structure(name, Path(name), text.encode()) for name, text in texts.items()]
    tables = structure_tables(entries)
    inputs = tables[ATOMS], tables[RESIDUES], tables[SYMMETRY_COPIES]
    with plain:
        found = list(searcher.search(StructureBatch(*inputs), []))
    with ranked:
        search_and_score(searcher, StructureBatch(*inputs))
    best: Best = {}
    for part in found:
        for row in part.select(["structure_id", "template_id", "rmsd"]).to_pylist():
            key = row["structure_id"], row["template_id"]
            best[key] = min(best.get(key, row["rmsd"]), row["rmsd"])
    return best


def compare(count: int = 200) -> tuple[float, float, float]:
    """The CPU seconds of pyjess, and of our search without and with the ranker."""
    paths = sorted((data_folder() / "structures").iterdir())
    random.Random(7).shuffle(paths)
    usable = ((path.name, text) for path in paths if (text := without_pyjess_faults(path)))
    texts = [pair for pair, _ in zip(usable, range(count + 1), strict=False)]
    templates, atoms = library_tables("enzymm")
    library = library_for_pyjess(templates)
    searcher = Searcher(TemplateSet.from_tables(templates, atoms), modified_residues=False)
    run_ours(searcher, dict([texts.pop()]), Stopwatch(), Stopwatch())  # loads the kernels

    peer, plain, ranked = Stopwatch(), Stopwatch(), Stopwatch()
    theirs: Best = {}
    ours: Best = {}
    for start in range(0, count, BATCH):
        theirs |= run_pyjess(library, dict(texts[start : start + BATCH]), peer)
        ours |= run_ours(searcher, dict(texts[start : start + BATCH]), plain, ranked)
    difference = max(abs(ours[key] - theirs[key]) for key in ours.keys() & theirs.keys())
    print(f"{templates.num_rows:,} templates, {len(texts):,} structures")
    print(f"pairs: {len(theirs):,} by pyjess, {len(ours):,} by warehouse")
    print(f"found by only one: {sorted(ours.keys() ^ theirs.keys())}")
    print(f"largest difference in best RMSD: {difference:.1e}")
    print(f"pyjess: {peer.cpu:.1f} CPU s")
    for name, watch in (("search, superposition and scores", plain), ("with the ranker", ranked)):
        print(f"{name}: {watch.cpu:.2f} CPU s, {peer.cpu / watch.cpu:.0f} times as fast")
    return peer.cpu, plain.cpu, ranked.cpu


if __name__ == "__main__":
    compare(*map(int, sys.argv[1:]))
