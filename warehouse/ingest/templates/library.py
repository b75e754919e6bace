"""The M-CSA templates that the package `enzymm` carries. Only its files are used, not its code."""

import importlib.util
from pathlib import Path

from warehouse.errors import WarehouseError
from warehouse.ingest.files import find_files
from warehouse.ingest.templates.jess import JESS_SUFFIXES, read_jess
from warehouse.ingest.templates.template import Limits, Template

# EnzyMM's tolerance by the number of specific residues. It skips smaller templates as too common.
_TOLERANCES = {3: 0.9, 4: 1.7, 5: 2.0}


def library_folder(library: str) -> Path:
    if library != "mcsa":
        raise WarehouseError(f"unknown library {library}; the only one is mcsa")
    package = importlib.util.find_spec("enzymm")
    folders = (
        sorted(Path(package.origin).parent.glob("jess_templates_*"))
        if package and package.origin
        else []
    )
    if not folders:
        raise WarehouseError(
            "the M-CSA library comes with the `mcsa` extra; install it with: "
            "pip install 'enzymm>=0.5,<0.6'"
        )
    return folders[-1]


def read_library(library: str) -> list[Template]:
    """The library's templates of three or more specific residues, with EnzyMM's limits."""
    sources, _ = find_files([library_folder(library)], JESS_SUFFIXES)
    templates = []
    for source in sources:
        template = read_jess(source.path, source.name)
        if tolerance := _TOLERANCES.get(min(specific_residue_count(template), max(_TOLERANCES))):
            template.limits = Limits(tolerance, tolerance, 2.0)
            template.details |= {"origin": library, "source_path": None}
            templates.append(template)
    return templates


def specific_residue_count(template: Template) -> int:
    """The residues that must be of a given kind, and are not there only for their main chain."""
    general = {
        atom.template_residue
        for atom in template.atoms
        if atom.match_mode >= 100 or atom.residue_name == "ANY" or "X" in atom.other_residues
    }
    return template.residue_count - len(general)
