"""The EC numbers and catalytic residues of `scan`, beside DIAMOND's best hit, on held-out clusters.

python -m benchmarks.enzyme_names
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.best_hit import Hiding, Hit, all_hits
from benchmarks.common import data_folder, show, work_folder
from training.enzymes.corpus import NOMENCLATURE, Corpus, is_right, structure_evidence, true_numbers
from warehouse.basics import ec
from warehouse.enzymes.identify import Evidence, answers, of_sequences, shipped_networks
from warehouse.enzymes.methods import naming
from warehouse.enzymes.methods.joining import find_sites
from warehouse.enzymes.reference.index import Reference

SEQUENCES = 1200  # of each kind
PER_CLUSTER = 40
NOTHING_HIDDEN = 2.0
SAME_PROTEIN = 0.95  # the identity of a hit that covers most of a chain
IDENTITY_BANDS = pl.Series([0.3, 0.5, 0.7, 0.9])

HAS_EC, HAS_SITE = pl.col("ec").list.len() > 0, pl.col("active_site").is_not_null()


class Judge:
    def __init__(self, corpus: Corpus, is_tested: pl.Expr) -> None:
        self.corpus, self.whole = corpus, corpus.reference("whole")
        self.numbers = {
            name: true_numbers(ecs) for name, ecs in corpus.proteins["accession", "ec"].rows()
        }
        self.sites = dict(corpus.proteins.filter(HAS_SITE)["accession", "active_site"].rows())
        rows = corpus.proteins.filter(is_tested).sample(fraction=1, shuffle=True, seed=1)
        is_early = pl.int_range(pl.len()).over("cluster") < PER_CLUSTER
        self.enzymes, self.with_sites, self.others = (
            rows.filter(kind).filter(is_early)[:SEQUENCES]
            for kind in (HAS_EC, HAS_SITE, ~HAS_EC & ~HAS_SITE)
        )
        is_known = (pl.col("ec") != [""]) | (pl.col("label_class") == "no_ec")
        self.structures = corpus.structures.filter(is_tested, is_known)
        self.numbers |= {
            n: true_numbers(ecs) for n, ecs in self.structures["structure_id", "ec"].rows()
        }
        chains = corpus.warehouse.sql("select structure_id, sequence from chains")
        chains = chains.join(self.structures, on="structure_id", how="semi")
        tested = (self.enzymes, self.with_sites, self.others, chains)
        self.hits = all_hits(corpus, [s for rows in tested for s in rows["sequence"]])
        self.claims: list[tuple] = []

    def hiding(self, ceiling: float, **options: dict) -> Hiding:
        return Hiding(self.whole, self.corpus, self.hits, ceiling, **options)

    def of_structures(self, reference: Reference) -> Iterator[Evidence]:
        ids = self.structures["structure_id"].to_list()
        return structure_evidence(self.corpus.warehouse, ids, reference)

    def names(self, evidence: Iterable[Evidence], reference: Reference) -> pl.DataFrame:
        """How many digits each method has right for each input; -1 if a number is wrong."""
        outcomes = []
        for one in evidence:
            ((name, rows),) = answers([one], NOMENCLATURE)
            truth, rows = self.numbers[name], [row for row in rows if row["is_confident"]]
            said = [ec.digits(row["ec"]) for row in rows if row.get("ec")]
            is_wrong = not all(is_right(number, truth) for number in said)
            hits = self._numbered_hits(one, reference)
            best = self.numbers[hits[0][1].accession] if hits else ()
            outcomes.append(
                {
                    "name": name,
                    "digits": max(map(len, truth), default=0),
                    "scan": -1 if is_wrong else max(map(len, said), default=0),
                    "best hit": max(
                        (len(n) if is_right(n, truth) else -1 for n in best), default=0
                    ),
                    "has_row": bool(rows),
                    "is_in_reference": any(
                        share >= 0.8 and hit.identity >= SAME_PROTEIN for share, hit in hits
                    ),
                }
            )
            self._note_claims(one, truth)
        return pl.DataFrame(outcomes)

    def _numbered_hits(self, one: Evidence, reference: Reference) -> list[tuple[float, Hit]]:
        """Of all chains, best first, each with the share of its chain that it covers."""
        if not isinstance(reference, Hiding):
            return []
        hits = [
            (len(hit.query_text.replace("-", "")) / len(chain.sequence), hit)
            for chain in one.protein.chains
            for hit in reference.visible_hits(chain.sequence)
            if self.numbers[hit.accession]
        ]
        return sorted(hits, key=lambda pair: -pair[1].bits)

    def _note_claims(self, one: Evidence, truth: tuple) -> None:
        networks = shipped_networks()
        for site in find_sites(*one, networks.residues):
            if site.claims and site.claims.numbers:
                own = one.homologues[site.chain].hits
                identity = None if site.homologue is None else own.identity[site.homologue]
                chances = networks.names.probabilities(site.claims.features, naming.FEATURES)
                stated = naming.deepest_sure(site.claims.numbers, chances)[-1:]
                weighed = [
                    (*pair, False) for pair in zip(site.claims.numbers, chances, strict=True)
                ]
                for number, chance, is_stated in [*weighed, *((*name, True) for name in stated)]:
                    self.claims.append((identity, chance, is_right(number, truth), is_stated))

    def residues(self, reference: Hiding) -> list[dict]:
        counts = {"scan": np.zeros(3), "best hit": np.zeros(3)}
        for one in sequences(self.with_sites, reference):
            ((name, rows),) = answers([one], NOMENCLATURE)
            hits = reference.visible_hits(one.protein.chains[0].sequence)
            best = next((hit for hit in hits if hit.accession in self.sites), None)
            for method, found in {
                "scan": {index for row in rows for index in row["residue_indexes"]},
                "best hit": best.carry(self.sites[best.accession]) if best else set(),
            }.items():
                truth = set(self.sites[name])
                counts[method] += len(found & truth), len(found), len(truth)
        return [
            {
                "method": method,
                "precision": right / said,
                "recall": right / true,
                "f1": 2 * right / (said + true),
            }
            for method, (right, said, true) in counts.items()
        ]


def sequences(rows: pl.DataFrame, reference: Reference) -> Iterator[Evidence]:
    return of_sequences(reference, rows["accession"].to_list(), rows["sequence"].to_list())


def tally(
    inputs: str, outcomes: pl.DataFrame, methods: Iterable[str] = ("scan", "best hit")
) -> list[dict]:
    return [
        {
            "inputs": inputs,
            "count": len(outcomes),
            "method": method,
            "4 digits": (outcomes[method] == 4).sum(),
            "3 or more": (outcomes[method] >= 3).sum(),
            "wrong": (outcomes[method] < 0).sum(),
        }
        for method in methods
    ]


def calibration(claims: list[tuple]) -> pl.DataFrame:
    """The mean gap between probability and outcome, over bins of 0.05."""
    rows = pl.DataFrame(
        claims, {"identity": float, "p": float, "is_right": bool, "is_stated": bool}, orient="row"
    )
    band = pl.concat([pl.Series([0.0]), IDENTITY_BANDS]).gather(
        IDENTITY_BANDS.search_sorted(rows["identity"], "right")
    )
    rows = rows.with_columns(identity_from=pl.when(pl.col("identity").is_not_null()).then(band))
    bins = rows.group_by("is_stated", "identity_from", bin=(pl.col("p") * 20).floor())
    gaps = bins.agg(pl.len(), error=(pl.sum("p") - pl.sum("is_right")).abs())
    bands = gaps.group_by("is_stated", "identity_from").agg(
        pl.sum("len"), pl.sum("error") / pl.sum("len")
    )
    return bands.sort("is_stated", "identity_from")


def main(work: Path, is_tested: pl.Expr) -> None:
    judge = Judge(corpus := Corpus(data_folder(), work), is_tested)
    whole, distant, none = judge.hiding(NOTHING_HIDDEN), judge.hiding(0.5), Reference(None)
    known, far, alone = (judge.names(judge.of_structures(r), r) for r in (whole, distant, none))
    is_enzyme = pl.col("digits") > 0
    results = [
        *tally("structures in the reference", known.filter("is_in_reference", digits=4)),
        *tally("structures, relatives under 50%", far.filter(is_enzyme)),
        *tally("structures, no reference", alone.filter(is_enzyme), ["scan"]),
        *tally(
            "sequences, relatives under 50%",
            judge.names(sequences(judge.enzymes, distant), distant),
        ),
        *tally("non-enzyme structures", known.filter(~is_enzyme)),
        *tally("non-enzyme structures, no reference", alone.filter(~is_enzyme), ["scan"]),
        *tally(
            "non-enzyme sequences, under 50%",
            judge.names(sequences(judge.others, distant), distant),
        ),
    ]
    show("EC numbers", pl.DataFrame(results))
    for ceiling in (0.3, 0.9):  # to fill the other bands
        reference = judge.hiding(ceiling)
        judge.names(sequences(pl.concat([judge.enzymes, judge.others])[::2], reference), reference)
    show("Calibration error, by the identity of the best homologue", calibration(judge.claims))

    members = dict(corpus.proteins.group_by("cluster").agg("accession").rows())
    linked = {
        sequence: members[cluster]
        for sequence, cluster in judge.with_sites["sequence", "cluster"].rows()
    }
    show("Catalytic residues, relatives under 30%", pl.DataFrame(judge.residues(judge.hiding(0.3))))
    outside = judge.hiding(NOTHING_HIDDEN, also=linked)
    show("The same, without all that links of 30% lead to", pl.DataFrame(judge.residues(outside)))


if __name__ == "__main__":
    with work_folder() as folder:
        main(folder, pl.col("is_held_out"))
