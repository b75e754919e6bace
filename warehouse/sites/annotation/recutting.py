"""Keep the templates that were cut from stored structures in step with those structures."""

import logging
from collections.abc import Collection

from warehouse.basics.equivalents import EQUIVALENT
from warehouse.ingest.formats.sites import Rows
from warehouse.ingest.formats.templates.cutting import cut_template
from warehouse.ingest.formats.templates.template import Limits, Template
from warehouse.ingest.loading.templates import respaced, store_templates, stored_atoms
from warehouse.ingest.tables.sites import TEMPLATE_ATOMS, TEMPLATES
from warehouse.store import Snapshot, Writer

_DETAILS = ("family", "enzyme_name", "ec", "uniprot_accession", "origin")

logger = logging.getLogger(__name__)


def cut_again(writer: Writer, template_ids: Collection[str]) -> int:
    """Cut these templates from their residues as they are now. Returns how many changed."""
    rows = writer.snapshot.read(TEMPLATES, keys=template_ids).to_pylist()
    atoms = writer.snapshot.read(TEMPLATE_ATOMS, keys=template_ids).to_pylist()
    templates, failures = cut_anew(writer.snapshot, rows, atoms)
    for template_id, error in failures.items():
        logger.warning("template %s keeps its earlier coordinates: %s", template_id, error)
    hashes = {row["template_id"]: row["geometry_hash"] for row in rows}
    moved = set(respaced(writer.snapshot, templates))
    changed = [
        t for t in templates if t.template_id in moved or t.geometry_hash != hashes[t.template_id]
    ]
    if changed:
        store_templates(writer, changed)
    return len(changed)


def cut_anew(
    snapshot: Snapshot, rows: Rows, atoms: Rows
) -> tuple[list[Template], dict[str, ValueError]]:
    """From rows of `templates` and their atoms: those that can be cut, and why the rest cannot."""
    stored = {row["template_id"]: row for row in rows}
    residues: dict[str, Rows] = {name: [] for name in stored}
    # Each atom names its residue and role, and naming them again takes no more atoms.
    for atom in atoms:
        source = stored[atom["template_id"]]["source_structure_id"]
        name = None if atom["role"] == "main_chain" else atom["residue_name"]
        if atom["match_mode"] == EQUIVALENT:
            name = f"{atom['residue_name']}/{atom['other_residues']}"
        residues[atom["template_id"]].append(atom | {"structure_id": source, "residue_name": name})
    found = stored_atoms(snapshot, [row for own in residues.values() for row in own])
    templates, failures = [], {}
    for template_id, row in stored.items():
        try:
            template = cut_template(template_id, residues[template_id], found)
        except ValueError as error:
            failures[template_id] = error
            continue
        template.details |= {name: row[name] for name in _DETAILS}
        template.limits = Limits(*(row[name] for name in Limits._fields))
        templates.append(template)
    return templates, failures
