"""The step `site_templates`: cut a template from each family's curated sites."""

import logging

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from warehouse.basics.residue_labels import chain_label
from warehouse.ingest.formats.sites import Rows
from warehouse.ingest.formats.templates.cutting import cut_template
from warehouse.ingest.formats.templates.template import Limits, Template
from warehouse.ingest.loading.removal import read_removals
from warehouse.ingest.loading.templates import store_templates, stored_atoms
from warehouse.ingest.tables.sites import TEMPLATES
from warehouse.sql import connect
from warehouse.store import Writer

ORIGIN = "sites"
MAX_GAP = 15.0  # Å; a residue so far from the others belongs to another copy of its chain

logger = logging.getLogger(__name__)


def run(writer: Writer, jobs: int | None) -> str:
    with connect(writer.snapshot) as session:
        rows = session.arrow("from template_sites order by all").to_pylist()
    sites: dict[str, Rows] = {}
    for row in rows:
        row["chain"] = chain_label(row["chain"], row["symmetry_copy"])
        sites.setdefault(row["template_id"], []).append(row)
    stored = writer.snapshot.read(TEMPLATES, ["template_id", "origin"]).to_pylist()
    own = {row["template_id"] for row in stored if row["origin"] == ORIGIN}
    taken = {row["template_id"] for row in stored} - own
    removed = set().union(*read_removals(writer.snapshot, "template").values())
    atoms = stored_atoms(writer.snapshot, rows)
    settings = writer.settings.sites
    templates, skipped = [], []
    for template_id in sorted(sites.keys() - taken - removed):
        try:
            template = cut_template(template_id, sites[template_id], atoms)
            _check_compact(template)
        except ValueError as error:
            skipped.append(f"{template_id}: {error}")
            continue
        template.details["origin"] = ORIGIN
        template.limits = Limits(settings.tolerance, settings.tolerance, settings.max_rmsd)
        templates.append(template)
    store_templates(writer, templates)
    writer.retire_with_dependents(TEMPLATES, own - {template.template_id for template in templates})
    left_out = len(removed & sites.keys())
    for reason in skipped:
        logger.warning("no template for %s", reason)
    return f"{len(templates):,} templates cut from {len(sites):,} sites" + (
        f"; {left_out:,} that you removed left out" * bool(left_out)
    )


def _check_compact(template: Template) -> None:
    points = np.array([(atom.x, atom.y, atom.z) for atom in template.atoms])
    if connected_components(cdist(points, points) <= MAX_GAP)[0] > 1:
        raise ValueError(f"some of its residues lie over {MAX_GAP:g} Å from the others")
