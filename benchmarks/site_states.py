"""Does `scan` notice one catalytic residue changed to alanine? On the held-out clusters.

python -m benchmarks.site_states
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import gemmi
import polars as pl

from benchmarks.best_hit import Hiding, all_hits
from benchmarks.common import data_folder, show, work_folder
from training.enzymes.corpus import NOMENCLATURE, Corpus, searched_store, structure_evidence
from warehouse.basics.chemistry import MAIN_CHAIN, NAME_OF_LETTER
from warehouse.enzymes.identify import Evidence, answers, of_sequences
from warehouse.enzymes.reference.index import Reference

PER_PROTEIN = 3  # structures of one cluster and EC number
SEQUENCES = 600
FOLDS = 3  # each lacks what M-CSA says of its own structures


def choose_residues(corpus: Corpus, is_tested: pl.Expr) -> pl.DataFrame:
    """One catalytic residue of a complete site, in each of some structures."""
    sites = pl.read_csv(
        corpus.data / "enzymes" / "sites.tsv.gz", separator="\t", infer_schema=False
    )
    sites = sites.filter(
        ~pl.col("residue_name").is_in(["ALA", "GLY"]), role="catalytic", is_complete="true"
    )
    rows = sites.join(corpus.structures.filter(is_tested), on="pdb_id", maintain_order="left")
    rows = rows.sample(fraction=1, shuffle=True, seed=0).unique(
        "pdb_id", keep="first", maintain_order=True
    )
    rows = rows.filter(pl.int_range(pl.len()).over("cluster_id", "ec") < PER_PROTEIN)
    where = pl.format("{}{} {}", "residue_number", pl.col("insertion_code").fill_null(""), "chain")
    return rows.select("structure_id", "file", "residue_name", where=where)


def write_mutant(source: Path, where: str, path: Path) -> None:
    structure = gemmi.read_structure(str(source))
    for chain in structure[0]:
        for residue in chain:
            if f"{residue.seqid} {chain.name}" == where and residue.find_atom("CA", "*"):
                residue.name, residue.het_flag = "ALA", "A"
                for index in reversed(range(len(residue))):
                    if residue[index].name not in (*MAIN_CHAIN, "CB"):
                        del residue[index]
    structure.setup_entities()
    structure.make_mmcif_document().write_file(str(path))


def changes(evidence: Iterable[Evidence]) -> dict[str, list[str]]:
    """For each input, what each site is said to have changed; empty text if it is not altered."""
    return {
        name: [
            row["changes"] if row["site_state"] == "altered" else ""
            for row in rows
            if row["is_confident"] and row["residues"]
        ]
        for name, rows in answers(evidence, NOMENCLATURE)
    }


def tally(
    inputs: str, made: dict[str, str], mutants: dict[str, list], originals: dict[str, list]
) -> dict:
    named = [name for name, change in made.items() if any(change in text for text in mutants[name])]
    return {
        "inputs": inputs,
        "count": len(made),
        "altered and named": len(named) / len(made),
        "with no site found": sum(not mutants[name] for name in made) / len(made),
        "unchanged sites": sum(map(len, originals.values())),
        "called altered": sum(map(bool, (t for ts in originals.values() for t in ts)))
        / sum(map(len, originals.values())),
    }


def of_structures(corpus: Corpus, is_tested: pl.Expr, name: str) -> list[dict]:
    chosen = choose_residues(corpus, is_tested)
    (folder := corpus.work / name / "files").mkdir(parents=True, exist_ok=True)
    for structure_id, file, _, where in chosen.rows():
        write_mutant(corpus.data / "structures" / file, where, folder / f"{structure_id}.cif")
    mutated, ids = (
        searched_store(corpus.work / name / "store", folder),
        chosen["structure_id"].to_list(),
    )
    made = {row[0]: f" {row[3]} is ALA" for row in chosen.rows()}
    stores = (mutated, corpus.warehouse)
    chains = pl.concat(store.sql("select structure_id, sequence from chains") for store in stores)
    hits = all_hits(corpus, chains.filter(pl.col("structure_id").is_in(ids))["sequence"].to_list())
    found: dict[str, list[dict]] = defaultdict(lambda: [{}, {}])
    for fold in range(FOLDS):
        tested = ids[fold::FOLDS]
        proteins = corpus.reference(f"{name} {fold}", unlisted=tested)
        for inputs, reference in {
            "structures": corpus.reference("chains", has_chains=True),
            "less M-CSA's notes on them": corpus.reference(
                f"{name} chains {fold}", has_chains=True, unlisted=tested
            ),
            "and less relatives of 50%": Hiding(proteins, corpus, hits, 0.5),
            "no reference": Reference(None),
        }.items():
            for results, store in zip(found[inputs], stores, strict=True):
                results |= changes(structure_evidence(store, tested, reference))
    return [tally(inputs, made, *results) for inputs, results in found.items()]


def of_proteins(corpus: Corpus, is_tested: pl.Expr) -> list[dict]:
    rows = corpus.proteins.filter(is_tested).drop_nulls("active_site").sample(SEQUENCES, seed=0)
    chance, made, originals, mutants = random.Random(0), {}, {}, {}
    for name, sequence, site in rows["accession", "sequence", "active_site"].rows():
        if choices := [
            at for at in site if at < len(sequence) and sequence[at] in "CDEFHIKLMNPQRSTVWY"
        ]:
            at = chance.choice(choices)
            made[name] = f"{NAME_OF_LETTER[sequence[at]]} {at + 1} is ALA"
            originals[name], mutants[name] = sequence, f"{sequence[:at]}A{sequence[at + 1 :]}"
    whole, hits = (
        corpus.reference("whole"),
        all_hits(corpus, [*originals.values(), *mutants.values()]),
    )
    references = {
        "sequences": whole,
        "sequences, relatives under 50%": Hiding(whole, corpus, hits, 0.5),
    }
    return [
        tally(
            inputs,
            made,
            *(
                changes(of_sequences(reference, list(s), list(s.values())))
                for s in (mutants, originals)
            ),
        )
        for inputs, reference in references.items()
    ]


if __name__ == "__main__":
    with work_folder() as work:
        everything, is_held_out = Corpus(data_folder(), work), pl.col("is_held_out")
        results = [
            *of_structures(everything, is_held_out, "mutants"),
            *of_proteins(everything, is_held_out),
        ]
        show("Single catalytic residues changed to alanine", pl.DataFrame(results))
