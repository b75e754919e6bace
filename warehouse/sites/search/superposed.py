"""Write matches, laid on their templates, for PyMOL and ChimeraX."""

import itertools
import logging
import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import gemmi
import numpy as np
import polars as pl

from warehouse.basics.errors import InputError
from warehouse.basics.outputs import writing_to
from warehouse.basics.residue_labels import chain_label
from warehouse.compute.superposition import superpose
from warehouse.ingest.loading.targets import Tables, Target, read_targets
from warehouse.ingest.tables.structures import ATOMS, RESIDUES, SYMMETRY_COPIES
from warehouse.sites.matching.templates import Templates
from warehouse.store import Snapshot

MAX_MATCHES = 100
_XYZ = ["x", "y", "z"]

logger = logging.getLogger(__name__)


class Superposed(NamedTuple):
    """Rows of atoms, all in the template's frame."""

    structure: pl.DataFrame  # with the copies of chains that the match uses
    site: pl.DataFrame  # the matched residues, whole
    template: pl.DataFrame


def superposed_matches(
    snapshot: Snapshot, targets: Sequence[Target], templates: Templates, rows: pl.DataFrame
) -> Iterator[Superposed]:
    """One for each of `rows`, which have the columns of `candidates` that place a match.

    A row without a template has only its residues, and is moved to put those at the origin.
    """
    by_id = {target.structure_id: target for target in targets}
    template_atoms = pl.DataFrame(templates.atoms)
    for name, own in itertools.groupby(rows.iter_rows(named=True), itemgetter("structure_id")):
        failures: list[InputError] = []
        tables = read_targets(snapshot, [by_id[name]], failures)
        if tables is None:
            raise failures[0]
        for row in own:
            is_own = pl.col("template_id") == pl.lit(row["template_id"], pl.String)
            yield _superposed(tables, template_atoms.filter(is_own).sort("atom_number"), row)


def _superposed(tables: Tables, template: pl.DataFrame, row: dict[str, Any]) -> Superposed:
    atoms = _with_copies(tables, row)
    matched, points = matched_atoms(atoms, template, row), points_of(atoms)
    if len(template):
        superpose(points_of(matched), points_of(template), np.ones(len(template)), points, points)
    else:
        points -= points[atoms["residue_index"].is_in(row["residue_indexes"]).to_numpy()].mean(0)
    atoms = _moved_to(atoms, points)
    return Superposed(
        atoms,
        atoms.join(matched, on=["residue_index", "copy"], how="semi", maintain_order="left"),
        template,
    )


def _with_copies(tables: Tables, row: dict[str, Any]) -> pl.DataFrame:
    """The structure's atoms, and those of the copies of chains that the row's residues are in."""
    own = pl.DataFrame(tables[ATOMS]).with_columns(pl.col(pl.Categorical).cast(pl.String))
    chains = tables[RESIDUES]["chain"].take(row["residue_indexes"]).to_pylist()
    used = set(zip(row["symmetry_copies"], chains, strict=True))
    parts = [own.with_columns(copy=1)]
    for copy in tables[SYMMETRY_COPIES].to_pylist():
        if (copy["symmetry_copy"], copy["chain"]) in used:
            chain, motion = own.filter(chain=copy["chain"]), np.reshape(copy["motion"], (3, 4))
            chain = _moved_to(chain, points_of(chain) @ motion[:, :3].T + motion[:, 3])
            name = chain_label(copy["chain"], copy["symmetry_copy"])
            parts.append(chain.with_columns(chain=pl.lit(name), copy=copy["symmetry_copy"]))
    return pl.concat(parts)


def matched_atoms(atoms: pl.DataFrame, template: pl.DataFrame, row: dict[str, Any]) -> pl.DataFrame:
    """The one of `atoms` that matches each of the template's."""
    copies = [row["symmetry_copies"][residue - 1] for residue in template["template_residue"]]
    places = {"atom_index": row["atom_indexes"] or [], "copy": copies}
    matched = pl.DataFrame(places, dict.fromkeys(places, pl.Int32))
    return matched.join(atoms, on=list(places), maintain_order="left")


def points_of(atoms: pl.DataFrame) -> np.ndarray:
    return np.array(atoms.select(_XYZ).to_numpy(), float, order="C")


def _moved_to(atoms: pl.DataFrame, points: np.ndarray) -> pl.DataFrame:
    return atoms.with_columns(pl.DataFrame(points.astype(np.float32), _XYZ, orient="row"))


def to_mmcif(name: str, atoms: pl.DataFrame) -> str:
    model = gemmi.Model(1)
    for (chain_id,), members in atoms.partition_by("chain", as_dict=True).items():
        chain = gemmi.Chain(chain_id or "_")
        identity = ["residue_number", "insertion_code", "residue_name"]
        for (number, code, residue_name), rows in members.rows_by_key(identity, named=True).items():
            residue = gemmi.Residue()
            residue.name, residue.seqid = residue_name, gemmi.SeqId(number, code or " ")
            for row in rows:
                atom = gemmi.Atom()
                atom.name, atom.element = row["atom_name"], gemmi.Element(row["element"])
                atom.pos = gemmi.Position(*(round(row[axis], 3) for axis in _XYZ))
                atom.altloc = row.get("altloc") or "\0"
                atom.occ, atom.b_iso = row.get("occupancy", 1.0), row.get("b_factor", 0.0)
                residue.add_atom(atom)
            chain.add_residue(residue)
        model.add_chain(chain)
    structure = gemmi.Structure()
    structure.name = name
    structure.add_model(model)
    structure.setup_entities()
    structure.assign_label_seq_id(force=True)
    return structure.make_mmcif_document().as_string()


def write_superposed(
    folder: Path,
    snapshot: Snapshot,
    targets: Sequence[Target],
    templates: Templates,
    matches: pl.DataFrame,
) -> None:
    """Three mmCIF files for each row, and scripts that open them with the first match shown."""
    if len(matches) > MAX_MATCHES:
        logger.warning(
            "only the first %d of %d matches are written to %s", MAX_MATCHES, len(matches), folder
        )
    rows = matches.head(MAX_MATCHES)
    # Only these plain names reach the scripts, so no user's text is ever read as a command.
    names = [
        f"m{number}_{re.sub('[^0-9A-Za-z]+', '_', structure_id)[-40:]}"
        for number, structure_id in enumerate(rows["structure_id"], start=1)
    ]
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, match in zip(
            names, superposed_matches(snapshot, targets, templates, rows), strict=True
        ):
            for part, atoms in match._asdict().items():
                (folder / f"{name}_{part}.cif").write_text(to_mmcif(name, atoms), encoding="utf-8")
        (folder / "view.pml").write_text(_pymol_script(names))
        (folder / "view.cxc").write_text(_chimerax_script(names))
    if names:
        logger.info("In %s, run `pymol view.pml` or `chimerax view.cxc`.", folder)


def _pymol_script(names: Sequence[str]) -> str:
    lines = []
    for name in names:
        lines += [f"load {name}_{part}.cif, {name}_{part}" for part in Superposed._fields]
        lines += [f"group {name}, {' '.join(f'{name}_{part}' for part in Superposed._fields)}"]
    if names:
        lines += [
            *("hide everything", "show cartoon, *_structure", "color gray80, *_structure"),
            *("set cartoon_transparency, 0.6", "show sticks, *_site or *_template"),
            *("color cyan, *_site and elem C", "color orange, *_template and elem C"),
            *(f"disable {name}" for name in names[1:]),
            f"zoom {names[0]}_site, 4",
        ]
    return "".join(f"{line}\n" for line in lines)


def _chimerax_script(names: Sequence[str]) -> str:
    lines = []
    for number, name in enumerate(names, start=1):
        lines += [
            f"open {name}_{part}.cif id #{number}.{place} name {name}_{part}"
            for place, part in enumerate(Superposed._fields, start=1)
        ]
    if names:
        lines += [
            *("hide atoms", "show #*.2,3 atoms", "style stick", "cartoon hide #*.2,3"),
            *("color #*.1 lightgray", "transparency #*.1 60 cartoons"),
            *("color #*.2 cyan", "color #*.3 orange", "color #*.2,3 byhetero"),
            *("hide ~#1 models", "view #1.2 pad 0.3"),
        ]
    return "".join(f"{line}\n" for line in lines)
