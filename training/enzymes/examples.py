"""Labelled examples: each protein against references from which its nearer relatives are hidden."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from training.enzymes.corpus import Corpus, is_right, structure_evidence, true_numbers
from warehouse.basics.ec import Digits
from warehouse.compute.homology.index import Hits
from warehouse.compute.network import Network
from warehouse.enzymes.identify import Evidence, of_sequences
from warehouse.enzymes.methods import carrying, naming
from warehouse.enzymes.methods.curated import Homologues
from warehouse.enzymes.methods.domains import WHOLE
from warehouse.enzymes.methods.joining import find_sites
from warehouse.enzymes.reference.index import HIT_LIMITS, Reference

ENZYMES, WITH_SITES, NON_ENZYMES = 5000, 2000, 2500
PER_CLUSTER = 40
STRUCTURE_WEIGHT = 3
THINNED_SHARE = 0.4
# Hits of this identity or more are hidden. At 0, so is the protein's whole cluster.
CEILINGS = (1.01, 0.97, 0.7, 0.5, 0.5, 0.4, 0.3, 0)


class Case(NamedTuple):
    """A protein, with more hits than `scan` takes, and the truth about it."""

    evidence: Evidence
    cluster: int
    numbers: tuple[Digits, ...] | None  # None if it is an enzyme of unknown number
    active_site: list[int] | None
    weight: float


def sequence_cases(corpus: Corpus) -> list[Case]:
    rows = corpus.proteins.filter("is_fitted").sample(fraction=1, shuffle=True, seed=0)
    has_ec, has_site = pl.col("ec").list.len() > 0, pl.col("active_site").is_not_null()
    cases = []
    # As many non-enzymes as enzymes, by weight.
    for kind, size, weight in (
        (has_ec, ENZYMES, 1),
        (has_site & ~has_ec, WITH_SITES, 1),
        (~has_site & ~has_ec, NON_ENZYMES, ENZYMES / NON_ENZYMES),
    ):
        chosen = rows.filter(kind).filter(pl.int_range(pl.len()).over("cluster") < PER_CLUSTER)[
            :size
        ]
        found = of_sequences(
            _wide(corpus), chosen["accession"].to_list(), chosen["sequence"].to_list()
        )
        for evidence, row in zip(found, chosen.iter_rows(named=True), strict=True):
            numbers = true_numbers(row["ec"]) or (None if row["active_site"] else ())
            site = row["active_site"] or (None if numbers else [])
            cases.append(Case(evidence, row["cluster"], numbers, site, weight))
    return cases


def structure_cases(corpus: Corpus) -> list[Case]:
    """A protein with a hundred structures counts for ten with one."""
    is_known = (pl.col("ec") != [""]) | (pl.col("label_class") == "no_ec")
    rows = corpus.structures.filter("is_fitted", is_known)
    rows = rows.with_columns(weight=STRUCTURE_WEIGHT / pl.len().over("cluster_id", "ec").sqrt())
    truth = rows.rows_by_key("structure_id", named=True, unique=True)
    clusters = dict(corpus.chains.select("structure_id", "cluster").rows())
    return [
        Case(
            evidence,
            clusters.get(name, -1),
            true_numbers(truth[name]["ec"]),
            None,
            truth[name]["weight"],
        )
        for evidence in structure_evidence(corpus.warehouse, list(truth), _wide(corpus))
        for name in [evidence.protein.name]
    ]


class _WideReference(Reference):
    """It goes on past a large family, so that hiding the family leaves what `scan` would find."""

    def homologues(self, sequences: Sequence[str]) -> Iterator[Homologues]:
        return map(self._past_the_family, sequences)

    def _past_the_family(self, sequence: str) -> Homologues:
        for factor in (2, 8, 32):
            limits = [factor * limit for limit in HIT_LIMITS]
            (found,) = self.search([sequence], limits, self.has_site)
            is_near = found.is_significant & (found.hits.identity >= min(filter(None, CEILINGS)))
            near = np.bincount(self.has_site[found.hits.target[is_near]], minlength=2)
            if (near <= np.subtract(limits, HIT_LIMITS) * 1.2).all():
                break
        return found


def _wide(corpus: Corpus) -> Reference:
    return _WideReference(corpus.reference("whole").folder)


def with_ceiling(case: Case, ceiling: float | None, clusters: dict[str, int]) -> Evidence:
    """None hides the whole reference."""

    def visible(own: Homologues) -> Iterator[int]:
        room = list(HIT_LIMITS)
        for hit, entry in enumerate(own.entries if ceiling is not None else ()):
            is_near = own.is_significant[hit] and own.hits.identity[hit] >= (ceiling or 2)
            is_hidden = is_near or (ceiling == 0 and clusters[entry.accession] == case.cluster)
            if not is_hidden and room[bool(entry.residues)] > 0:
                room[bool(entry.residues)] -= 1
                yield hit

    homologues = [_only(own, list(visible(own))) for own in case.evidence.homologues]
    return case.evidence._replace(homologues=homologues)


def thinned(evidence: Evidence, chance: random.Random) -> Evidence:
    """As in a store with few proteins and few templates, which has the best hit more often."""
    share = chance.uniform(0, 0.4)
    homologues = [
        _only(
            own,
            [hit for hit in range(len(own.entries)) if chance.random() < (share if hit else 0.7)],
        )
        for own in evidence.homologues
    ]
    is_kept = {match.template.source: chance.random() < share for match in evidence.matches}
    matches, taken = [], set()
    for match in evidence.matches:
        if is_kept[match.template.source]:
            indexes = {place.index for place in match.residues}
            matches.append(replace(match, is_lead=not indexes & taken))
            taken |= indexes
    return Evidence(evidence.protein, homologues, matches)


def _only(own: Homologues, hits: list[int]) -> Homologues:
    kept = Hits(*(column[hits] for column in own.hits))
    return Homologues(own.codes, kept, [own.entries[hit] for hit in hits])


def trials(corpus: Corpus, cases: Iterable[Case]) -> Iterator[tuple[Case, Evidence]]:
    """A structure meets every ceiling, and no reference at all; a sequence meets some."""
    clusters = dict(corpus.proteins.select("accession", "cluster").rows())
    chance = random.Random(0)
    for case in cases:
        is_structure = case.evidence.protein.atoms is not None
        for ceiling in (*CEILINGS, None, None) if is_structure else chance.sample(CEILINGS, 4):
            yield case, (evidence := with_ceiling(case, ceiling, clusters))
            if chance.random() < THINNED_SHARE:
                yield case, thinned(evidence, chance)


def residue_examples(corpus: Corpus, cases: Iterable[Case]) -> pl.DataFrame:
    """Only residues that are kept: whether the place of a changed one is catalytic is unknown."""
    rows = []
    for case, evidence in trials(corpus, (c for c in cases if c.active_site is not None)):
        (homologues,) = evidence.homologues
        for place, ((_, residue), *_), features in carrying.find_columns(homologues):
            if residue.is_main_chain or residue.code == homologues.codes[place]:
                rows.append([*features, case.weight, place in (case.active_site or ())])
    return _frame(rows, carrying.FEATURES)


def name_examples(corpus: Corpus, cases: Iterable[Case], residues: Network) -> pl.DataFrame:
    rows = []
    for case, evidence in trials(corpus, (c for c in cases if c.numbers is not None)):
        for site in find_sites(*evidence, residues):
            for number, features in zip(*site.claims, strict=True) if site.claims else ():
                rows.append([*features, case.weight, is_right(number, case.numbers or ())])
    # Where two sources disagree about the whole of one protein, there is nothing to learn.
    is_same = (pl.col("is_same_protein") > 0) & (pl.col("target_coverage") >= WHOLE)
    return _frame(rows, naming.FEATURES).filter(pl.col("is_positive") | ~is_same)


def _frame(rows: list[list], features: Sequence[str]) -> pl.DataFrame:
    columns = [*features, "weight", "is_positive"]
    return pl.DataFrame(np.array(rows, np.float32), columns, orient="row").cast(
        {"is_positive": bool}
    )
