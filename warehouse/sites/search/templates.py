"""The templates of a `scan` or a `search`."""

import logging
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.chemistry import WATERS
from warehouse.basics.errors import InputError, WarehouseError
from warehouse.basics.residue_labels import residue_label
from warehouse.ingest.formats.files import is_file
from warehouse.ingest.formats.sites import Rows
from warehouse.ingest.formats.templates.cutting import atoms_by_residue, cut_template
from warehouse.ingest.formats.templates.jess import format_jess, is_structure, read_jess
from warehouse.ingest.formats.templates.library import library_tables
from warehouse.ingest.formats.templates.template import (
    MAX_RESIDUES,
    LimitOptions,
    Limits,
    template_tables,
)
from warehouse.ingest.loading.targets import find_targets, read_targets
from warehouse.ingest.tables.sites import TEMPLATES
from warehouse.ingest.tables.structures import RESIDUES, SYMMETRY_COPIES
from warehouse.sites.matching.templates import Templates
from warehouse.sites.search.residues import parse_residues
from warehouse.store import Snapshot

UNNAMED = "query"  # the id of a template that is cut for one command

logger = logging.getLogger(__name__)


def scan_templates(snapshot: Snapshot, library: str | None) -> Templates:
    """The stored templates, with the library's if it is named or the store has none."""
    rows, atoms, models = Templates.read(snapshot)
    if library or rows.num_rows == 0:
        rows, atoms = map(_with_new_templates, (rows, atoms), library_tables(library or "mcsa"))
    elif "mcsa" not in rows["origin"].unique().to_pylist():
        logger.info("Using the store's %d templates; --library mcsa adds M-CSA's.", rows.num_rows)
    return Templates(rows, atoms, models)


def _with_new_templates(stored: pa.Table, added: pa.Table) -> pa.Table:
    if stored.num_rows == 0:
        return added
    is_stored = pc.is_in(added["template_id"], stored["template_id"].unique())
    return pa.concat_tables([stored, added.filter(pc.invert(is_stored))])


def find_template(
    snapshot: Snapshot, name: str | os.PathLike[str], residues: str | None, limits: LimitOptions
) -> Templates:
    """A stored template, a Jess file, or a structure's residues, with any changed `limits`."""
    limits.check()
    name = str(name)
    if residues is not None or (is_file(name) and is_structure(Path(name).expanduser())):
        found = _cut(snapshot, name, residues)
    elif is_file(name):
        path = Path(name).expanduser()
        found = Templates(*template_tables([read_jess(path, path.name)]))
    elif (stored := Templates.read(snapshot, [name])).rows:
        found = stored
    elif (
        "_residues/" in name
        and name in (library := library_tables("mcsa"))[0]["template_id"].to_pylist()
    ):
        rows, atoms = (table.filter(pc.field("template_id") == name) for table in library)
        found = Templates(rows, atoms)
    elif ":" in name:
        found = _cut(snapshot, *name.split(":", 1))  # residues can hold colons too: 1acb:E:57
    else:
        raise InputError(
            name,
            "not a stored template, a Jess file, or a structure with residues, "
            'such as "1acb: HIS 57 E, ASP 102 E, SER 195 E"',
        )
    return with_limits(found, limits)


def with_limits(template: Templates, limits: LimitOptions) -> Templates:
    (row,) = template.rows.to_pylist()
    row |= limits.apply(Limits(*map(row.get, Limits._fields)))._asdict()
    return template._replace(rows=TEMPLATES.from_records([row]))


def jess_text(snapshot: Snapshot, name: str | os.PathLike[str], residues: str | None) -> str:
    found = find_template(snapshot, name, residues, LimitOptions())
    return format_jess(found.rows.to_pylist()[0], found.atoms.to_pylist())


def _cut(snapshot: Snapshot, structure: str, text: str | None) -> Templates:
    targets, failures = find_targets(snapshot, [structure.strip()])
    if len(targets) > 1:
        raise InputError(structure, "a template is cut from one structure, not from a folder")
    tables = read_targets(snapshot, targets, failures) if targets else None
    if tables is None:
        raise failures[0]
    structure_id = targets[0].structure_id
    residues, copies = (tables[table].to_pylist() for table in (RESIDUES, SYMMETRY_COPIES))
    if text is None:
        wanted = _all_residues(structure, residues)
    else:
        wanted = parse_residues(text, structure_id, residues, copies)
    try:
        template = cut_template(UNNAMED, wanted, atoms_by_residue(tables, wanted))
    except ValueError as error:
        raise WarehouseError(str(error)) from error
    return Templates(*template_tables([template]))


def _all_residues(structure: str, residues: Rows) -> Rows:
    """A theozyme is a structure of nothing but the motif."""
    wanted = [row | {"role": "catalytic"} for row in residues if row["residue_name"] not in WATERS]
    if len(wanted) > MAX_RESIDUES:
        cause = f"it is a structure of {len(wanted):,} residues; choose the motif's with --residues"
        raise InputError(structure, cause)
    logger.info("The motif is %s.", ", ".join(map(residue_label, wanted)))
    return wanted
