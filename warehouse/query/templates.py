"""The templates of a `scan` or a `search`."""

import logging
import os
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError, WarehouseError
from warehouse.ingest.files import is_file
from warehouse.ingest.templates.jess import read_jess
from warehouse.ingest.templates.library import library_tables
from warehouse.ingest.templates.template import LimitOptions, Limits, template_tables
from warehouse.query.residues import parse_residues
from warehouse.query.targets import find_targets, read_targets
from warehouse.steps.sites.stored_models import read_models
from warehouse.store import Snapshot
from warehouse.store.tables.site_models import SITE_MODELS
from warehouse.store.tables.sites import TEMPLATE_ATOMS, TEMPLATES
from warehouse.store.tables.structures import RESIDUES, SYMMETRY_COPIES

logger = logging.getLogger(__name__)


class Templates(NamedTuple):
    """Rows of `templates`, `template_atoms` and `site_models`."""

    rows: pa.Table
    atoms: pa.Table
    models: pa.Table = SITE_MODELS.from_records([])


def scan_templates(snapshot: Snapshot, library: str | None) -> Templates:
    """The stored templates, with the library's if it is named or the store has none."""
    rows, atoms = snapshot.read(TEMPLATES), snapshot.read(TEMPLATE_ATOMS)
    models = read_models(snapshot, None)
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
    """A stored template, a Jess file, or residues of a structure, with any changed `limits`."""
    limits.check()
    name = str(name)
    stored = snapshot.read(TEMPLATES, keys=[name])
    if residues is not None:
        found = _cut(snapshot, name, residues)
    elif is_file(name):
        path = Path(name).expanduser()
        found = Templates(*template_tables([read_jess(path, path.name)]))
    elif stored.num_rows:
        found = Templates(
            stored, snapshot.read(TEMPLATE_ATOMS, keys=[name]), read_models(snapshot, [name])
        )
    elif (
        "_residues/" in name
        and name in (library := library_tables("mcsa"))[0]["template_id"].to_pylist()
    ):
        rows, atoms = (table.filter(pc.field("template_id") == name) for table in library)
        found = Templates(rows, atoms)
    elif ":" in name:
        # Residues can hold colons too, as in 1acb:E:57; a drive letter is no structure.
        split = name.index(":", 2) if ":" in name[2:] and name[2:3] in "\\/" else name.index(":")
        found = _cut(snapshot, name[:split], name[split + 1 :])
    else:
        raise InputError(
            name,
            "not a stored template, a Jess file, or a structure with residues, "
            'such as "1acb: HIS 57 E, ASP 102 E, SER 195 E"',
        )
    (row,) = found.rows.to_pylist()
    row |= limits.apply(Limits(*map(row.get, Limits._fields)))._asdict()
    return found._replace(rows=TEMPLATES.from_records([row]))


def _cut(snapshot: Snapshot, structure: str, text: str) -> Templates:
    # This loads Polars, which `scan` does without.
    from warehouse.ingest.templates.cutting import atoms_by_residue, cut_template

    targets, failures = find_targets(snapshot, [structure.strip()])
    if len(targets) > 1:
        raise InputError(structure, "a template is cut from one structure, not from a folder")
    tables = read_targets(snapshot, targets, failures) if targets else None
    if tables is None:
        raise failures[0]
    structure_id = targets[0].structure_id
    residues, copies = (tables[table].to_pylist() for table in (RESIDUES, SYMMETRY_COPIES))
    wanted = parse_residues(text, structure_id, residues, copies)
    try:
        template = cut_template("query", wanted, atoms_by_residue(tables, wanted))
    except ValueError as error:
        raise WarehouseError(str(error)) from error
    return Templates(*template_tables([template]))
