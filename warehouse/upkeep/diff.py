"""What differs between two snapshots: entries, and the predictions that followed from them."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.ingest.tables.bookkeeping import RELEASE_CHANGES
from warehouse.ingest.tables.sequences import OLIGOMER_LABELS, PROTEINS
from warehouse.ingest.tables.sites import SITES, TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.quaternary.tables import PREDICTED_STATES
from warehouse.sites.tables import SEARCHES, SITE_PROBABILITIES
from warehouse.store import Snapshot, Table
from warehouse.upkeep.broken_sites import broken_sites

CHANGES = pl.Schema(
    {
        "kind": pl.String,
        "change": pl.String,
        "id": pl.String,
        "prediction": pl.String,
        "probability_before": pl.Float64,
        "probability": pl.Float64,
        "cause": pl.String,
    }
)
SMALLEST_CHANGE = 0.01  # in a probability

_MOVED = "coordinates revised"
_SITE_COLUMNS = (
    *("structure_id", "candidate_id", "template_id", "family", "residues"),
    *("probability", "is_confident", "site_rank", "residue_indexes"),
)


class Comparison(NamedTuple):
    """How to compare one kind of entry."""

    table: Table
    key: tuple[str, ...]
    causes: dict[str, list[str] | None]  # the first whose columns differ; None is all columns


_ENTRIES = {
    "structure": Comparison(
        STRUCTURES,
        ("structure_id",),
        {
            _MOVED: ["geometry_hash"],
            "revised, with the same coordinates": ["content_hash", "origin"],
        },
    ),
    "template": Comparison(
        TEMPLATES,
        ("template_id",),
        {
            "atoms or limits changed": ["geometry_hash"],
            "description changed": ["family", "enzyme_name", "ec"],
        },
    ),
    "site annotation": Comparison(SITES, ("structure_id", "site_id"), {"changed": None}),
    "protein": Comparison(
        PROTEINS,
        ("accession",),
        {"sequence changed": ["sequence_hash"], "annotation changed": None},
    ),
    "label": Comparison(OLIGOMER_LABELS, ("dataset", "accession"), {"changed": None}),
}
_KINDS = ["site", "oligomer", *_ENTRIES]


def compare(
    old: Snapshot, new: Snapshot, withdrawals: Mapping[str, str] | None = None
) -> pl.DataFrame:
    """One row per change. `withdrawals` are the causes that `release_changes` does not yet have."""
    entries = {kind: _compare_entries(old, new, how) for kind, how in _ENTRIES.items()}
    structures = entries["structure"]
    revised = structures.filter(cause=_MOVED)["id"].to_list()
    parts = [
        *entries.items(),
        ("site", _compare_sites(old, new, structures, entries["template"])),
        ("oligomer", _compare_states(old, new, entries["protein"])),
        ("site annotation", broken_sites(old, new, revised)),
    ]
    frames = [rows.with_columns(kind=pl.lit(kind)) for kind, rows in parts if len(rows)]
    rows = pl.concat([pl.DataFrame(schema=CHANGES), *frames], how="diagonal")
    causes = _withdrawals(old, new) | dict(withdrawals or {})
    is_withdrawn = (pl.col("change") == "lost") & pl.col("id").is_in(list(causes))
    cause = pl.when(is_withdrawn).then(pl.col("id").replace(causes)).otherwise("cause")
    return in_order(rows.with_columns(cause=cause))


def in_order(changes: pl.DataFrame) -> pl.DataFrame:
    """Newly confident sites first."""
    return changes.select(CHANGES.names()).sort(
        pl.col("kind").cast(pl.Enum(_KINDS)),
        pl.col("change").cast(pl.Enum(["gained", "lost", "changed"])),
        -pl.coalesce("probability", "probability_before"),
        "id",
        "prediction",
    )


def _withdrawals(old: Snapshot, new: Snapshot) -> dict[str, str]:
    rows = pl.DataFrame(_differing_parts(old, new, RELEASE_CHANGES)[1].read(RELEASE_CHANGES))
    rows = rows.filter(pl.col("snapshot") > old.number, kind="structure", change="lost")
    return dict(rows.select("id", "cause").rows())


def _differing_parts(old: Snapshot, new: Snapshot, table: Table) -> tuple[Snapshot, Snapshot]:
    """Each snapshot's rows of `table` in the files that are not alike in the other."""
    shared = set(old.files(table)) & set(new.files(table))
    # Equally many live rows are the same rows, since a retired row never comes back.
    first, second = (s.with_files(table, lambda file: file not in shared) for s in (old, new))
    return first, second


def _compare_entries(old: Snapshot, new: Snapshot, how: Comparison) -> pl.DataFrame:
    digests = []
    for snapshot in _differing_parts(old, new, how.table):
        # These hashes are only compared with each other, and never stored.
        hashes = {
            cause: pl.struct(columns or pl.all()).hash() for cause, columns in how.causes.items()
        }
        name = pl.concat_str(how.key, separator=" ").alias("id")
        empty = how.table.arrow_schema.empty_table()
        parts = (empty, *snapshot.read_parts(how.table, how.table.column_names))
        rows = pl.concat(pl.DataFrame(part).select(name, **hashes) for part in parts)
        digests.append(rows.group_by("id").agg(pl.all().bitwise_xor()))
    both = digests[0].join(digests[1], on="id", how="full", coalesce=True, suffix="_new")
    first = next(iter(how.causes))
    change = (
        pl.when(pl.col(first).is_null())
        .then(pl.lit("gained"))
        .when(pl.col(f"{first}_new").is_null())
        .then(pl.lit("lost"))
        .otherwise(pl.lit("changed"))
    )
    differences = (
        pl.when(pl.col(cause) != pl.col(f"{cause}_new")).then(pl.lit(cause)) for cause in how.causes
    )
    plain = pl.col("change").replace_strict({"gained": "added", "lost": "removed"}, default=None)
    both = both.with_columns(change=change).with_columns(cause=pl.coalesce(plain, *differences))
    return both.drop_nulls("cause").select("id", "change", "cause")


def _compare_sites(
    old: Snapshot, new: Snapshot, structures: pl.DataFrame, templates: pl.DataFrame
) -> pl.DataFrame:
    searches = [pl.DataFrame(part.read(SEARCHES)) for part in _differing_parts(old, new, SEARCHES)]
    searched = pl.concat(searches).unique(keep="none")["structure_id"]
    is_rescored = len({_ranker_of(old), _ranker_of(new)} - {None}) > 1
    ids = None if len(templates) or is_rescored else {*structures["id"], *searched}
    if ids == set():
        return pl.DataFrame()
    before, after = (_confident_sites(snapshot, ids) for snapshot in (old, new))
    methods = [set(rows.select("settings", "version").rows()) for rows in searches]
    otherwise = (
        "search settings or version changed"
        if methods[0] and methods[0] != methods[1]
        else "new ranker"
        if is_rescored
        else "searched"
    )
    cause = pl.coalesce(
        pl.when("is_renumbered").then(pl.lit("renumbered")),
        _cause_in(structures, "id", "structure"),
        _cause_in(templates, "template_id_new", "template"),
        _cause_in(templates, "template_id", "template"),
        pl.lit(otherwise),
    )
    return _prediction_changes(_pair_sites(before, after).with_columns(cause=cause))


def _ranker_of(snapshot: Snapshot) -> str | None:
    parts = snapshot.read_parts(SITE_PROBABILITIES, ["model_id"], encoded=["model_id"])
    return next((rows["model_id"][0].as_py() for rows in parts if rows), None)


def _pair_sites(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """A full join. A site is the same one if it keeps a residue, whichever template leads it."""
    residue = pl.col("residues").str.split(", ")
    old_members, new_members = (
        rows.select("id", "candidate_id", residue=residue).explode("residue")
        for rows in (before, after)
    )
    pairs = (
        old_members.join(new_members, on=["id", "residue"], suffix="_new")
        .sort(pl.all())
        .unique("candidate_id", keep="first", maintain_order=True)
        .unique("candidate_id_new", keep="first")
        .select("candidate_id", "candidate_id_new", is_renumbered=False)
    )
    before_alone = before.join(pairs, on="candidate_id", how="anti")
    after_alone = after.join(pairs, left_on="candidate_id", right_on="candidate_id_new", how="anti")
    pairs = pl.concat([pairs, _renumbered(before_alone, after_alone)])
    return before.join(pairs, on="candidate_id", how="left").join(
        after.rename({"candidate_id": "candidate_id_new"}),
        on=["id", "candidate_id_new"],
        how="full",
        coalesce=True,
        suffix="_new",
    )


def _renumbered(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """Pairs of sites that differ only in their residues' numbers or chains, in the file's order."""
    alike = ["id", "family", "names"]
    old, new = (
        rows.with_columns(names=pl.col("residues").str.replace_all(r" -?\d[^,]*", ""))
        .sort(pl.col("residue_indexes").list.min(), "candidate_id")
        .select(*alike, "candidate_id", place=pl.int_range(pl.len()).over(alike))
        for rows in (before, after)
    )
    both = old.join(new, on=[*alike, "place"], suffix="_new", nulls_equal=True)
    return both.select("candidate_id", "candidate_id_new", is_renumbered=True)


def _confident_sites(snapshot: Snapshot, ids: set[str] | None) -> pl.DataFrame:
    """Those of the structures `ids`, or of all."""
    parts = snapshot.read_parts(SITE_PROBABILITIES, _SITE_COLUMNS, keys=ids, only_set_apart=True)
    empty = snapshot.read(SITE_PROBABILITIES, _SITE_COLUMNS, keys=())
    is_site = pc.field("is_confident") & pc.field("site_rank").is_valid()
    rows = pl.DataFrame(pa.concat_tables([empty, *(part.filter(is_site) for part in parts)]))
    prediction = pl.concat_str("family", "residues", separator=": ", ignore_nulls=True)
    return rows.with_columns(id="structure_id", prediction=prediction)


def _compare_states(old: Snapshot, new: Snapshot, proteins: pl.DataFrame) -> pl.DataFrame:
    columns = ["accession", "predicted_state", "probability", "model_id"]
    before, after = (
        pl.DataFrame(part.read(PREDICTED_STATES, columns))
        .rename({"accession": "id", "predicted_state": "prediction"})
        .drop_nulls("prediction")
        for part in _differing_parts(old, new, PREDICTED_STATES)
    )
    both = before.join(after, on="id", how="full", coalesce=True, suffix="_new")
    cause = pl.coalesce(
        _cause_in(proteins, "id", "protein"),
        pl.when(pl.col("model_id") != pl.col("model_id_new")).then(pl.lit("model refitted")),
        pl.when(pl.col("model_id").is_null())
        .then(pl.lit("predicted"))
        .otherwise(pl.lit("model removed")),
    )
    return _prediction_changes(both.with_columns(cause=cause))


def _cause_in(entries: pl.DataFrame, column: str, noun: str) -> pl.Expr:
    """Such as `protein added`, if the id in `column` is among the changed `entries`; else null."""
    return pl.lit(f"{noun} ") + pl.col(column).replace_strict(
        entries["id"], entries["cause"], default=None, return_dtype=pl.String
    )


def _prediction_changes(both: pl.DataFrame) -> pl.DataFrame:
    """From rows with a prediction and probability before, and again with the suffix `_new`."""
    before, after = pl.col("prediction"), pl.col("prediction_new")
    has_moved = (pl.col("probability") - pl.col("probability_new")).abs() >= SMALLEST_CHANGE
    change = (
        pl.when(before.is_null())
        .then(pl.lit("gained"))
        .when(after.is_null())
        .then(pl.lit("lost"))
        .when((before != after) | has_moved)
        .then(pl.lit("changed"))
    )
    return both.select(
        "id",
        "cause",
        change=change,
        prediction=pl.when(before != after)
        .then(pl.format("{} (was {})", after, before))
        .otherwise(pl.coalesce(after, before)),
        probability_before="probability",
        probability="probability_new",
    ).drop_nulls("change")
