"""Intact, altered or unresolved."""

import builders
import gemmi
import pytest
from polars.testing import assert_frame_equal

TRYPSIN = "P35033"  # the protein of 1a0j, whose Ser195 is at 192


def state(warehouse, path):
    (row,) = warehouse.scan(path).select("site_state", "changes", "ec").rows()
    return row


def changed(sequence, position, letter):
    return sequence[: position - 1] + letter + sequence[position:]


@pytest.mark.parametrize(("number", "name"), builders.TRIAD)
def test_each_residue_of_the_triad_changed_to_alanine(demo, tmp_path, number, name):
    path = builders.write(builders.mutated(builders.read(), number), tmp_path / "mutant.pdb")
    site_state, changes, ec = state(demo, path)
    assert (site_state, ec) == ("altered", "3.4.21.4")
    assert changes.endswith(f" {name} {number} A is ALA") and "," not in changes


def test_a_sulfatases_formylglycine_is_no_alteration(warehouse, real_data):
    pytest.importorskip("enzymm")
    warehouse.ingest_proteins(real_data / "reference" / "proteins.tsv.gz")
    (row,) = warehouse.scan(real_data / "structures" / "1auk.pdb.gz").to_dicts()
    assert (row["site_state"], row["ec"]) == ("intact", "3.1.6.8")
    assert "FGL 69 A nucleophile" in row["roles"]


def test_geometry_alone_sees_a_lost_nucleophile(warehouse, tmp_path):
    """What matches is a template that was cut from such a mutant."""
    pytest.importorskip("enzymm")
    path = builders.write(builders.mutated(builders.read(), 195), tmp_path / "mutant.pdb")
    site_state, changes, _ = state(warehouse, path)
    assert site_state == "altered" and changes.startswith("nucleophile")
    assert changes.endswith(" 195 A is ALA")


def test_a_natural_pseudoenzyme_is_altered_and_has_no_number(demo):
    changes = "proton donor/acceptor HIS 41 A is SER, nucleophile SER 175 A is GLY"
    assert state(demo, "1fy1_A") == ("altered", changes, None)


def test_missing_atoms_and_residues_are_unresolved(demo, tmp_path):
    cut = builders.write(builders.mutated(builders.read(), 195, "SER"), tmp_path / "cut.pdb")
    assert state(demo, cut)[:2] == ("unresolved", "nucleophile SER 195 A lacks OG")
    gap = builders.write(builders.read(keep={*range(193), *range(197, 300)}), tmp_path / "gap.pdb")
    assert state(demo, gap)[:2] == ("unresolved", "nucleophile SER is missing")


def test_a_change_far_from_the_site_is_none(demo, tmp_path):
    path = builders.write(builders.mutated(builders.read(), 240), tmp_path / "far.pdb")
    assert state(demo, path) == ("intact", None, "3.4.21.4")


def test_a_variant_that_a_working_relative_has_is_harmless(
    warehouse, curated, fasta, ingest_reference
):
    entry = curated[TRYPSIN] | {"Entry": "P00001"}
    variant = changed(entry["Sequence"], 99, "E")
    ingest_reference(entry)
    site_state, changes, _ = state(warehouse, fasta(query=variant))
    assert (site_state, changes) == ("altered", "electrostatic stabiliser ASP 99 is GLU")
    relative = "".join("G" if at % 7 == 3 else letter for at, letter in enumerate(variant))
    ingest_reference({"Entry": "P00002", "EC number": "3.4.21.4", "Sequence": relative})
    assert state(warehouse, fasta(query=variant))[0] == "intact"


def test_a_changed_first_residue_is_seen(warehouse, curated, fasta, ingest_reference):
    """As in hydrolases whose nucleophile begins the chain."""
    sequence = "W" + curated["P62593"]["Sequence"][30:]
    site = 'ACT_SITE 1; /note="Nucleophile"'
    ingest_reference(
        {"Entry": "P00001", "EC number": "3.5.1.11", "Active site": site, "Sequence": sequence}
    )
    assert state(warehouse, fasta(query=changed(sequence, 1, "A")))[1] == "nucleophile TRP 1 is ALA"


def test_ligands_at_the_site_are_named_and_water_is_not(demo, tmp_path):
    structure = builders.read()
    chain = structure[0][0]
    near = chain["195"][0]["OG"][0].pos
    for number, (name, element, shift) in enumerate(
        [("ZN", "Zn", 2), ("HOH", "O", -2), ("CA", "Ca", 40)]
    ):
        residue, atom = gemmi.Residue(), gemmi.Atom()
        residue.name, residue.seqid, residue.het_flag = name, gemmi.SeqId(301 + number, " "), "H"
        atom.name, atom.element = element.upper(), gemmi.Element(element)
        atom.pos = near + gemmi.Position(shift, 0, 0)
        residue.add_atom(atom)
        chain.add_residue(residue)
    assert (
        demo.scan(builders.write(structure, tmp_path / "bound.pdb"))["ligands"].item() == "ZN 301 A"
    )


@pytest.mark.parametrize("seed", range(2))
def test_numbering_chain_and_frame_change_no_answer(demo, tmp_path, seed):
    structure = builders.mutated(builders.read(), 195) if seed else builders.read()
    columns = ["ec", "ec_probability", "site_state", "family", "probability", "homologue"]
    before = demo.scan(builders.write(structure, tmp_path / "before.cif"))
    builders.move_at_random(structure, seed)
    structure[0][0].name = "Zz"
    for place, residue in enumerate(structure[0][0]):
        residue.seqid = gemmi.SeqId(5000 - 3 * place, " ")
    after = demo.scan(builders.write(structure, tmp_path / "after.cif"))
    assert len(before) == 1
    assert_frame_equal(before[columns], after[columns], abs_tol=1e-3)


def test_a_site_in_a_cleaved_protein_is_one_row(demo, tmp_path):
    structure = builders.mutated(builders.read(), 57)  # so that no template joins the halves
    first, second = structure[0][0], gemmi.Chain("B")
    second.append_residues(first[130:])
    del first[130:]
    structure[0].add_chain(second)
    rows = demo.scan(builders.write(structure, tmp_path / "cleaved.pdb"))
    assert rows["site_state"].to_list() == ["altered"]
    assert set(rows["residues"][0].split(", ")) >= {"ALA 57 A", "ASP 102 A", "SER 195 B"}


def test_real_mutants(warehouse, real_data):
    pytest.importorskip("enzymm")
    warehouse.ingest_proteins(real_data / "reference" / "proteins.tsv.gz")
    expected = {
        "1jou": ("3.4.21.5", "SER 195 B is ALA"),
        "1knp": ("1.4.3.16", "ARG 386 A is LEU"),
        "1p5x": ("3.1.4.3", "ASP 55 A is ASN"),
        "2d0f": ("3.2.1.135", "ASP 356 A is ASN"),
        "4zks": ("3.4.21.73", "SER 195 U is ALA"),
    }
    rows = warehouse.scan(real_data / "structures" / f"{name}.pdb.gz" for name in expected)
    for (number, change), row in zip(
        expected.values(), rows.filter(rank=1).to_dicts(), strict=True
    ):
        assert (row["ec"], row["site_state"]) == (number, "altered") and change in row["changes"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_live_copy_of_a_domain_does_not_hide_a_dead_one(demo, curated, fasta, order):
    live = curated[TRYPSIN]["Sequence"]
    rows = demo.scan(fasta(twice="GGS".join([live, changed(live, 192, "A")][::order])))
    assert sorted(rows.select("ec", "site_state").rows()) == [
        ("3.4.21.4", "altered"),
        ("3.4.21.4", "intact"),
    ]


def test_an_unread_residue_is_unresolved(demo, curated, fasta):
    path = fasta(query=changed(curated[TRYPSIN]["Sequence"], 192, "X"))
    assert state(demo, path)[:2] == ("unresolved", "nucleophile SER is missing")


def test_the_site_of_a_domain_that_is_not_there_is_not_missed(
    warehouse, curated, fasta, ingest_reference
):
    lysozyme, other = curated["P00720"]["Sequence"], curated["P69905"]["Sequence"]
    entry = {"Entry": "P00001", "EC number": "3.2.1.17; 3.2.1.1", "Sequence": lysozyme + other}
    ingest_reference(entry | {"Active site": "ACT_SITE 11; ACT_SITE 20; ACT_SITE 223"})
    assert state(warehouse, fasta(query=lysozyme))[0] == "intact"
