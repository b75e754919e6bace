"""mmCIF files, of which other programs write only what they need."""

import re

import gemmi

from warehouse.ingest.formats.structures.joining import has_atoms

# Each entry's columns can stand in for each other.
_NEEDED_COLUMNS = (
    *(("Cartn_x",), ("Cartn_y",), ("Cartn_z",)),
    *((f"label_{name}_id", f"auth_{name}_id") for name in ("atom", "comp", "asym", "seq")),
)
_ELEMENT = re.compile(r"CL|BR|SE|FE|ZN|MG|MN|[A-Z]")


def read_mmcif(text: bytes) -> tuple[list[gemmi.Structure], gemmi.cif.Block | None]:
    """The structure of each block that has atoms, and the first of those blocks."""
    try:
        document = gemmi.cif.read_string(text, check_level=0)
        for number, block in enumerate(document):
            block.name += f"_{number}" * bool(number)  # joined files may repeat a name
        document.check_for_missing_values()
        document.check_for_duplicates()
    except (RuntimeError, ValueError) as error:
        raise _malformed(error) from error
    parts = [(structure, block) for block in document if has_atoms(structure := _read(block))]
    return [structure for structure, _ in parts], parts[0][1] if parts else None


def _malformed(error: Exception) -> ValueError:
    detail = re.sub(r"^(?:string|data):(\d+)\S* ?", r"line \1: ", str(error))
    return ValueError(f"truncated or malformed mmCIF file ({detail})")


def _read(block: gemmi.cif.Block) -> gemmi.Structure:
    atom_site = block.find_mmcif_category("_atom_site.")
    columns = {tag.lower().removeprefix("_atom_site.") for tag in atom_site.tags}
    if len(atom_site):
        _complete(block, atom_site, columns)
    try:
        structure = gemmi.make_structure_from_block(block)
    except (RuntimeError, ValueError) as error:
        raise _malformed(error) from error
    if "b_iso_or_equiv" not in columns and has_atoms(structure):
        _copy_plddt(block, structure[0])
    return structure


def _complete(block: gemmi.cif.Block, atom_site: gemmi.cif.Table, columns: set[str]) -> None:
    """Add the columns without which gemmi would find no atoms."""
    for names in _NEEDED_COLUMNS:
        if columns.isdisjoint(name.lower() for name in names):
            raise ValueError(f"its list of atoms has no column _atom_site.{' or '.join(names)}")
    missing = {"id", "type_symbol", "label_alt_id", "label_asym_id"} - columns
    if not missing:
        return
    atom_site.ensure_loop()
    atom_site.loop.add_columns([f"_atom_site.{name}" for name in sorted(missing)], ".")
    if "label_asym_id" in missing:
        for row in block.find("_atom_site.", ["label_asym_id", "auth_asym_id"]):
            row[0] = row[1]
    if "type_symbol" in missing:
        atom_id = "auth_atom_id" if "auth_atom_id" in columns else "label_atom_id"
        for row in block.find("_atom_site.", ["type_symbol", atom_id]):
            row[0] = symbol[0] if (symbol := _ELEMENT.search(row[1].upper())) else "X"


def _copy_plddt(block: gemmi.cif.Block, model: gemmi.Model) -> None:
    """ModelCIF has its own table for a residue's pLDDT, which B-factors usually repeat."""
    metrics = block.find("_ma_qa_metric.", ["id", "type"])
    wanted = {row.str(0) for row in metrics if "plddt" in row[1].lower()}
    tags = ["metric_id", "label_asym_id", "label_seq_id", "metric_value"]
    rows = [row for row in block.find("_ma_qa_metric_local.", tags) if row.str(0) in wanted]
    plddt = {(row.str(1), row.str(2)): gemmi.cif.as_number(row[3], 0) for row in reversed(rows)}
    for site in model.all() if plddt else ():
        site.atom.b_iso = plddt.get((site.residue.subchain, str(site.residue.label_seq)), 0)
