"""A motif as its user knows it: by its residues, and by where they come from."""

from warehouse.basics.residue_labels import residue_label
from warehouse.report.wording import some
from warehouse.sites.pages.columns import spelled
from warehouse.sites.search.motif import Motif
from warehouse.sites.search.templates import UNNAMED


def motif_name(motif: Motif) -> str:
    residues = {atom["template_residue"]: spelled(residue_label(atom)) for atom in motif.atoms}
    source = motif.row["source_structure_id"]
    return some(list(residues.values()), len(residues)) + f" in {source}" * bool(source)


def motif_origin(motif: Motif) -> list[str]:
    """A sentence, if it is a template with a name."""
    row = motif.row
    if row["template_id"] == UNNAMED:
        return []
    facts = [row["enzyme_name"], row["family"] and f"family {row['family']}"]
    about = ", ".join(filter(None, facts))
    return [f"The motif is the template {row['template_id']}" + f" ({about})" * bool(about) + "."]
