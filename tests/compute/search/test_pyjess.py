"""Jess templates must match what they match in pyjess."""

import builders
import gemmi
import numpy as np
import pytest

from warehouse.ingest.formats.templates.library import library_folder

pyjess = pytest.importorskip("pyjess")

MODES = [*range(-1, 9), *range(100, 108)]


def renumbered(path, folder):
    """pyjess merges residues 60 and 60A, and mixes conformers."""
    structure = builders.read(path)
    structure.remove_alternative_conformations()
    for number, residue in enumerate((r for chain in structure[0] for r in chain), start=1):
        residue.seqid = gemmi.SeqId(number, " ")
    return builders.write(structure, folder / f"{path.name.split('.')[0]}.pdb")


def by_pyjess(templates, path, cutoff, ceiling, rmsd):
    hits = pyjess.Jess(templates).query(
        pyjess.Molecule.load(str(path)), rmsd, cutoff, ceiling, ignore_chain="residues"
    )
    best = {}
    for hit in hits:
        key = hit.template().id, frozenset(atom.residue_number for atom in hit.atoms())
        best[key] = min(best.get(key, np.inf), hit.rmsd)
    return best


def by_warehouse(warehouse, structure_id):
    rows = warehouse.sql(
        "select template_id, residue_indexes, rmsd from candidates where structure_id = ?",
        [structure_id],
    ).rows()
    return {(name, frozenset(index + 1 for index in found)): rmsd for name, found, rmsd in rows}


@pytest.mark.parametrize("ceiling", [0.8, 1.3], ids=["no weights", "weights"])
def test_every_match_mode(warehouse, tmp_path, ceiling):
    rng = np.random.default_rng(0)
    path = renumbered(builders.TRYPSIN, tmp_path)
    residues = [r for r in builders.read(path)[0][0] if len(r) > 5]
    (folder := tmp_path / "templates").mkdir()
    templates = []
    for mode in MODES * 2:
        centre = residues[rng.integers(len(residues))][1].pos
        near = sorted(residues, key=lambda residue: residue[1].pos.dist(centre))[:2]
        lines = []
        for residue in near:
            for place in rng.choice(len(residue), 2, replace=False):
                atom, others = residue[int(place)], "".join(rng.choice(list("STDENQ"), 3))
                lines.append(
                    builders.jess_line(
                        mode if len(lines) != 1 else 0,
                        *(atom.name, residue.name, residue.seqid.num, atom.pos.tolist()),
                        *(others, rng.uniform(0, 0.4)),
                    )
                )
        name = f"t{len(templates)}_{mode}"
        (folder / f"{name}.pdb").write_text("".join(lines))
        templates.append(pyjess.Template.loads("".join(lines), id=name))
    warehouse.ingest_structures(path)
    warehouse.ingest_templates(folder, tolerance=0.8, max_tolerance=ceiling, max_rmsd=0.6)
    warehouse.build("candidates")

    expected = by_pyjess(templates, path, 0.8, ceiling, 0.6)
    assert {int(name.split("_")[1]) for name, _ in expected} >= {0, 3, 5, 6, 7, 8, 103, 107}
    assert by_warehouse(warehouse, "1a0j_A") == pytest.approx(expected, abs=1e-3)


def test_the_mcsa_library(warehouse, tmp_path):
    paths = [
        renumbered(builders.STRUCTURES / f"{name}.pdb.gz", tmp_path)
        for name in ("1a0j_A", "5mdh_A")
    ]
    warehouse.ingest_structures(*paths)
    assert warehouse.ingest_templates(library="enzymm").added == 6778
    warehouse.build("candidates")
    groups = warehouse.sql("select tolerance, list(template_id) from templates group by all").rows()
    assert sorted(tolerance for tolerance, _ in groups) == [0.9, 1.7, 2.0]
    folder = library_folder()
    for path in paths:
        expected = {}
        for tolerance, ids in groups:
            templates = [pyjess.Template.load(str(folder / f"{i}.template.pdb"), id=i) for i in ids]
            expected |= by_pyjess(templates, path, tolerance, tolerance, 2)
        assert len(expected) > 3
        assert by_warehouse(warehouse, path.stem) == pytest.approx(expected, abs=1e-3)


def test_pyjess_reads_a_written_template(warehouse, tmp_path):
    text = warehouse.template(builders.TRYPSIN, residues="A57, A102, A193, A195")
    hits = by_pyjess(
        [pyjess.Template.loads(text, id="t")], renumbered(builders.TRYPSIN, tmp_path), 1, 1, 0.1
    )
    assert list(hits.values()) == pytest.approx([0], abs=1e-3)
