"""Load templates."""

import os
from collections.abc import Iterable, Sequence

import polars as pl

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.files import Source, format_suffix
from warehouse.ingest.formats.sites import Rows, read_template_residues
from warehouse.ingest.formats.spreadsheets.sheets import opening_text
from warehouse.ingest.formats.spreadsheets.tabular import TABLE_SUFFIXES
from warehouse.ingest.formats.templates.cutting import (
    AtomsByResidue,
    atoms_by_residue,
    cut_template,
)
from warehouse.ingest.formats.templates.jess import JESS_SUFFIXES, read_jess
from warehouse.ingest.formats.templates.library import read_library
from warehouse.ingest.formats.templates.template import LimitOptions, Template, template_tables
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.tables.sites import TEMPLATE_ATOMS, TEMPLATES
from warehouse.ingest.tables.structures import GEOMETRY_TABLES, STRUCTURES
from warehouse.store import Merged, Snapshot, Writer

STRUCTURES_AT_A_TIME = 200


def load_templates(
    writer: Writer,
    paths: Iterable[str | os.PathLike[str]],
    *,
    library: str | None,
    limits: LimitOptions,
    replace: bool,
) -> Batch:
    limits.check()
    batch = Batch.find("templates", paths, (*JESS_SUFFIXES, *TABLE_SUFFIXES))
    stored = {row["template_id"]: row for row in writer.snapshot.read(TEMPLATES).to_pylist()}
    claims = (
        {t.template_id: (f"the {library} library", t) for t in read_library(library)}
        if library
        else {}
    )
    for _, template in claims.values():
        template.limits = limits.apply(template.limits)
    for source, templates in batch.read_each(
        lambda source: read_templates(writer.snapshot, source)
    ):
        for template in templates:
            template.limits = limits.apply(template.limits)
        rivals = (
            _rival(t, claims, None if replace else stored.get(t.template_id)) for t in templates
        )
        if cause := next(filter(None, rivals), None):
            batch.failures.append(InputError(source.path, cause))
        else:
            claims |= {template.template_id: (str(source.path), template) for template in templates}
    batch.count(store_templates(writer, [template for _, template in claims.values()]))
    return batch


def store_templates(writer: Writer, templates: Sequence[Template]) -> Merged:
    """Add or replace `templates`. Candidates go only if what finds or scores them has changed."""
    rows, atoms = template_tables(templates, writer.snapshot.number + 1)
    stored = pl.DataFrame(writer.snapshot.read(TEMPLATES))
    new = pl.DataFrame(rows)
    same = stored.join(new, on=["template_id", "geometry_hash"], how="semi")
    same = same.filter(~pl.col("template_id").is_in(respaced(writer.snapshot, templates)))
    new = new.update(same.select("template_id", "revision", "source_path"), on="template_id")
    reshaped = (set(new["template_id"]) & set(stored["template_id"])) - set(same["template_id"])
    for table in set(writer.snapshot.schema.dependents(TEMPLATES)) - {TEMPLATES, TEMPLATE_ATOMS}:
        writer.retire(table, "template_id", reshaped)
    writer.merge(TEMPLATE_ATOMS, atoms, by=["template_id"])
    return writer.merge(TEMPLATES, new.to_arrow())


def respaced(snapshot: Snapshot, templates: Sequence[Template]) -> list[str]:
    """The ids of those whose chain positions are not the stored ones."""
    new = {t.template_id: [atom.chain_position for atom in t.atoms] for t in templates}
    columns = ["template_id", "atom_number", "chain_position"]
    stored = pl.DataFrame(snapshot.read(TEMPLATE_ATOMS, columns, keys=new)).sort("atom_number")
    old = stored.group_by("template_id").agg("chain_position")
    return [name for name, positions in old.rows() if positions != new[name]]


def stored_atoms(snapshot: Snapshot, residues: Rows) -> AtomsByResidue:
    """The atoms of these residues of stored structures."""
    ids = sorted({row["structure_id"] for row in residues})
    found: dict[tuple, Rows] = {}
    for start in range(0, len(ids), STRUCTURES_AT_A_TIME):
        keys = set(ids[start : start + STRUCTURES_AT_A_TIME])
        tables = {t: snapshot.read(t, keys=keys, encoded=t.text_columns) for t in GEOMETRY_TABLES}
        found |= atoms_by_residue(tables, [r for r in residues if r["structure_id"] in keys])
    return found


def read_templates(snapshot: Snapshot, source: Source) -> list[Template]:
    """The template in a Jess file, or those that a table of residues cuts from the store."""
    is_named_jess = format_suffix(source.name) in JESS_SUFFIXES
    if is_named_jess or "\nATOM  " in "\n" + opening_text(source.path):
        return [read_jess(source.path, source.name)]
    residues = read_template_residues(source.path)
    wanted = [row for rows in residues.values() for row in rows]
    ids = {row["structure_id"] for row in wanted}
    present = snapshot.read(STRUCTURES, ["structure_id"], keys=ids)["structure_id"].to_pylist()
    if absent := sorted(ids.difference(present)):
        raise InputError(
            source.path,
            f"templates are cut from stored structures, and the store lacks {', '.join(absent[:5])}"
            f"{' and others' * (len(absent) > 5)}; run `ingest structures` first",
        )
    atoms = stored_atoms(snapshot, wanted)
    templates = []
    for template_id, rows in residues.items():
        try:
            templates.append(cut_template(template_id, rows, atoms))
        except ValueError as error:
            cause = f"line {rows[0]['line']}: template {template_id}: {error}"
            raise InputError(source.path, cause) from error
    return templates


def _rival(
    template: Template, claims: dict[str, tuple[str, Template]], stored: dict | None
) -> str | None:
    """Why `template` cannot have its id, if another has it."""
    name = template.template_id
    if name in claims and claims[name][1].geometry_hash != template.geometry_hash:
        return f"template {name} differs from the one of that id in {claims[name][0]}"
    if stored and stored["geometry_hash"] != template.geometry_hash:
        owner = stored["source_path"] or f"a template of origin {stored['origin']}"
        if (stored["origin"], stored["source_path"]) != (
            template.details["origin"],
            template.details.get("source_path"),
        ):
            return f"the id {name} belongs to {owner}; rename the template, or use --replace"
    return None
