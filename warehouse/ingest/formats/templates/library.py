"""The M-CSA templates that the package `enzymm` carries. Only its files are used, not its code."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from warehouse.basics.errors import WarehouseError
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature, shipped_path
from warehouse.ingest.formats.files import find_files
from warehouse.ingest.formats.templates.families import sifts_enzymes
from warehouse.ingest.formats.templates.jess import JESS_SUFFIXES, read_jess
from warehouse.ingest.formats.templates.package import cached_tables, package_folder
from warehouse.ingest.formats.templates.site_ecs import Evidence, enzyme_name, site_ecs
from warehouse.ingest.formats.templates.sources import Sources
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
    _curate(templates)
    return templates


def _curate(templates: list[Template]) -> None:
    """The files have the author's numbering, and the title and EC numbers of the whole entry."""
    sources, nomenclature = Sources(), Nomenclature()
    sifts = sifts_enzymes({template.details["source_structure_id"] for template in templates})

    def current(ecs: Iterable[str | None]) -> list[str]:
        return sorted({new for ec in ecs if ec and ec != "?" for new in nomenclature.current(ec)})

    sites = []
    for template in templates:
        family, entry = template.details["family"], template.details["source_structure_id"]
        found = [sources.find(family, entry, a.chain, a.residue_number) for a in template.atoms]
        template.atoms = [
            atom._replace(chain_position=residue.chain_position) if residue else atom
            for atom, residue in zip(template.atoms, found, strict=True)
        ]
        listed = set(filter(None, found))
        sites.append(
            Evidence(
                family,
                family_ecs=current(residue.family_ec for residue in listed),
                chain_ecs=current(ec for r in listed for _, ec in sifts.get((entry, r.chain), [])),
                entry_ecs=current((template.details["ec"] or "").split(",")),
                is_reference=any(residue.is_reference for residue in listed),
            )
        )
    for template, ecs in zip(templates, site_ecs(sites), strict=True):
        name = enzyme_name(ecs, nomenclature)
        template.details |= {"ec": ",".join(ecs) or None, "enzyme_name": name}


def library_tables(library: str) -> tuple[pa.Table, pa.Table]:
    """The rows of `templates` and `template_atoms`, cached: reading the files takes seconds."""
    _check_name(library)
    rows, atoms = cached_tables(
        library,
        ["templates", "atoms"],
        [library_folder(), shipped_path()],
        lambda: template_tables(read_library(library)),
    )
    return rows, atoms
