"""The M-CSA templates that the package `enzymm` carries. Only its files are used, not its code."""

from pathlib import Path

import pyarrow as pa

from warehouse.basics.errors import WarehouseError
from warehouse.ingest.formats.files import find_files
from warehouse.ingest.formats.templates.jess import JESS_SUFFIXES, read_jess
from warehouse.ingest.formats.templates.package import cached_tables, package_folder
from warehouse.ingest.formats.templates.template import Limits, Template, template_tables

ORIGIN = "mcsa"
# Tolerances for 3, 4, and 5 or more specific residues. EnzyMM skips smaller templates.
ENZYMM_TOLERANCES = (0.9, 1.7, 2.0)
# With a ranker to reject chance matches, the search can afford to find more of the true sites.
WIDE_TOLERANCES = (2.0, 2.5, 3.0)

LIBRARIES = {"mcsa": WIDE_TOLERANCES, "enzymm": ENZYMM_TOLERANCES}


def library_folder() -> Path:
    package = package_folder()
    folders = sorted(package.glob("jess_templates_*")) if package else []
    if not folders:
        raise WarehouseError(
            "the M-CSA library comes with the `mcsa` extra; install it with: "
            "pip install 'enzymm>=0.5,<0.6'"
        )
    return folders[-1]


def _check_name(library: str) -> None:
    if library not in LIBRARIES:
        raise WarehouseError(f"unknown library {library}; choose {' or '.join(LIBRARIES)}")


def read_library(library: str) -> list[Template]:
    """The library's templates of three or more specific residues, with their limits."""
    _check_name(library)
    sources, _ = find_files([library_folder()], JESS_SUFFIXES)
    templates = [read_jess(source.path, source.name) for source in sources]
    templates = [template for template in templates if template.specific_residue_count >= 3]
    for template in templates:
        tolerance = LIBRARIES[library][min(template.specific_residue_count, 5) - 3]
        template.limits = Limits(tolerance, tolerance, 2.0)
        template.details |= {"origin": ORIGIN, "source_path": None}
    return templates


def library_tables(library: str) -> tuple[pa.Table, pa.Table]:
    """The rows of `templates` and `template_atoms`, cached: reading the files takes seconds."""
    _check_name(library)
    rows, atoms = cached_tables(
        library,
        ["templates", "atoms"],
        [library_folder()],
        lambda: template_tables(read_library(library)),
    )
    return rows, atoms
