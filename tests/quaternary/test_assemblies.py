"""States from structures, and how they are weighed against the curators'."""

import assemblies
import builders
import gemmi
import numpy as np
import pytest
from click.testing import CliRunner
from oligomer_data import (
    LABELS,
    MIXED_LABELS,
    build,
    configure,
    families,
    ingest,
    mutated,
    random_sequence,
    write_entry,
    write_fasta,
)
from services import Archive

from warehouse import BatchError
from warehouse.basics.oligomers import state_name
from warehouse.cli import main
from warehouse.quaternary.predict import COLUMNS

rng = np.random.default_rng(5)
ALPHA, BETA, GAMMA = (random_sequence(rng) for _ in range(3))
PEPTIDE = ALPHA[::-1][:12]
# Made up, with the conserved residues of variable domains in their places.
HEAVY = f"{BETA[:20]}C{'S' * 13}WVR{'T' * 50}DTAVYYC{'R' * 10}WGQGT{'V' * 6}"
LIGHT = f"{GAMMA[:20]}C{'N' * 11}WYQ{'K' * 44}DFATYYC{'Q' * 9}FGGGT{'L' * 6}"


def states(warehouse, folder, chains, *assemblies):
    warehouse.ingest_structures(write_entry(folder / "1abc.pdb", chains, *assemblies))
    query = "select chain, observed_state, stoichiometry from chain_states"
    return {chain: tuple(rest) for chain, *rest in warehouse.sql(query).rows()}


@pytest.mark.parametrize("has_accessions", [True, False])
def test_partners_less_peptides_and_antibodies(warehouse, tmp_path, has_accessions):
    sequences = dict(A=ALPHA, B=BETA, C=ALPHA, D=GAMMA, P=PEPTIDE, H=HEAVY, L=LIGHT)  # noqa: C408
    chains = {
        chain: (sequence, f"P0000{ord(chain.replace('C', 'A')) % 10}" if has_accessions else None)
        for chain, sequence in sequences.items()
    }
    chains |= {chain: (sequences[chain], None) for chain in "HL"}
    found = states(warehouse, tmp_path, chains, ("ABC", 2, "author"), ("DPHL", 3, "author"))
    assert found == {
        **dict.fromkeys("ABC", ("hetero-oligomer", "A4B2")),
        "D": ("homotrimer", "A3"),
        "P": (None, None),
        **dict.fromkeys("HL", ("hetero-oligomer", "A3B3")),
    }


def test_the_authors_assembly_comes_before_softwares(warehouse, tmp_path):
    found = states(
        warehouse, tmp_path, {"A": (ALPHA, "P00001")}, ("A", 4, "software"), ("A", 2, "author")
    )
    assert found == {"A": ("homodimer", "A2")}
    query = "select state, determined_by from observed_states order by assembly"
    assert warehouse.sql(query).rows() == [("homotetramer", "software"), ("homodimer", "author")]


def test_pieces_of_a_cleaved_protein_count_once_even_before_the_mapping(warehouse, tmp_path):
    chains = {"A": (ALPHA, "P00001"), "B": (BETA, "P00001"), "C": (PEPTIDE, "P00001")}
    found = states(warehouse, tmp_path, chains, ("ABC", 1, "author"))
    assert found == dict.fromkeys("ABC", ("monomer", "A"))


def test_one_sequence_is_one_protein_whatever_its_accessions(warehouse, tmp_path):
    chains = {"A": (ALPHA, "P00001"), "B": (ALPHA, "P00002"), "P": (ALPHA[:5], None)}
    found = states(warehouse, tmp_path, chains, ("ABP", 1, "author"))
    assert found == {**dict.fromkeys("AB", ("homodimer", "A2")), "P": (None, None)}


def test_parts_of_a_polyprotein_that_is_not_stored_keep_their_states_apart(warehouse, tmp_path):
    warehouse.ingest_structures(
        write_entry(tmp_path / "1aaa.pdb", {"A": (ALPHA, "P00001")}, ("A", 3, "author")),
        write_entry(tmp_path / "1bbb.pdb", {"A": (BETA, "P00001")}),
    )
    build(warehouse, "state_evidence")
    found = warehouse.sql("select state from chain_states order by structure_id")
    assert found["state"].to_list() == ["homotrimer", None]


def test_a_fragment_and_its_protein_say_nothing_of_each_other(warehouse, tmp_path):
    ingest(warehouse, [("P00001", 4, ALPHA + BETA + GAMMA)])
    states(warehouse, tmp_path, {"A": (ALPHA, "P00001")}, ("A", 1, "author"))
    build(warehouse, "state_evidence")
    columns = "select state, basis, curated_state, observed_state from"
    assert warehouse.sql(f"{columns} chain_states").rows() == [
        ("monomer", "observed", None, "monomer")
    ]
    assert warehouse.sql(f"{columns} protein_states").rows() == [
        ("homotetramer", "curated", "homotetramer", None)
    ]
    query = "select accession, subunits from quaternary_training_set order by all"
    assert warehouse.sql(query).rows() == [("1abc:A", 1), ("P00001", 4)]


@pytest.mark.parametrize(
    ("comment", "source", "answer"),
    [
        ("Homodimer. {ECO:0000269}.", "author", ("homodimer", "curated")),
        ("Homodimer (By similarity).", "software", ("homodimer", "curated")),
        ("Homodimer (By similarity).", "author software", ("homotetramer", "observed")),
    ],
)
def test_a_dispute_shows_both_and_goes_to_the_surer(warehouse, tmp_path, comment, source, answer):
    (path := tmp_path / "export.tsv").write_text(
        f"Entry\tSubunit structure\tSequence\nP00001\tSUBUNIT: {comment}\t{ALPHA}\n"
    )
    warehouse.ingest_proteins(path)
    states(warehouse, tmp_path, {"A": (ALPHA, "P00001")}, ("A", 4, source))
    build(warehouse, "state_evidence")
    for view in ("protein_states", "chain_states"):
        row = warehouse.sql(f"select state, basis, curated_state, observed_state from {view}").row(
            0
        )
        assert row == (*answer, "homodimer", "homotetramer")
    assert warehouse.sql("select is_disputed from protein_states").item()
    assert sorted(warehouse.sql("from state_evidence")["state"]) == ["homodimer", "homotetramer"]


def test_evidence_that_keeps_proving_wrong_loses_its_weight(warehouse, tmp_path):
    rows = [(f"P{n:05d}", 2, row[2]) for n, row in enumerate(families([2] * 20))]
    ingest(warehouse, rows, "sound")
    ingest(warehouse, [(name, 6, sequence) for name, _, sequence in rows], "wrong")
    for number, (name, _, sequence) in enumerate(rows):
        path = tmp_path / "entries" / f"1a{number:02d}.pdb"
        write_entry(path, {"A": (sequence, name)}, ("A", 2, "author"))
    warehouse.ingest_structures(tmp_path / "entries")
    build(warehouse, "state_evidence")
    query = "select evidence, protein_count, agreement, reliability from evidence_weights"
    assert {name: rest for name, *rest in warehouse.sql(query).rows()} == {
        "dataset: sound": [40, 1, 0.98],
        "dataset: wrong": [40, 0, round(50 * 0.93 / (40 * 0.8 + 50), 2)],
        "assembly: author": [40, 0.5, round((20 + 50 * 0.8) / (40 * 0.93 + 50), 2)],
    }


def test_every_chain_has_an_answer_and_the_command_gives_the_same(with_mixed, tmp_path):
    relative, partner = (mutated(rng, row[2], 0.1) for row in (LABELS[50], MIXED_LABELS[0]))
    paths = [
        write_entry(tmp_path / "1aaa.pdb", {"A": (relative, "P00001"), "B": (partner, None)}),
        write_entry(tmp_path / "1bbb.pdb", {"A": (ALPHA, "P00002")}, ("A", 3, "author")),
        write_entry(tmp_path / "1ccc.pdb", {"A": (LABELS[0][2], None), "P": (PEPTIDE, None)}),
    ]
    expected = [
        ("homotetramer", "predicted"),
        ("hetero-oligomer", "predicted"),
        ("homotrimer", "observed"),
        ("homodimer", "curated"),
        ("uncertain", "predicted"),
    ]
    assert with_mixed.predict(*paths).select("state", "basis").rows() == expected
    with_mixed.ingest_structures(*paths)
    assert build(with_mixed, "chain_predictions")["chain_predictions"] == "5 of 5 chains predicted"
    stored = with_mixed.sql("from chain_states order by structure_id, chain").select(COLUMNS)
    assert stored.select("state", "basis").rows() == expected
    assert with_mixed.predict("1aaa", "1BBB", "1ccc").equals(stored)
    assert with_mixed.predict("p00a").select("state", "basis").rows() == [expected[3]]
    query = "select state, basis from protein_states where accession like 'P0%' order by accession"
    assert with_mixed.sql(query).rows() == [expected[0], expected[2]]


def test_a_folder_of_both_kinds_and_the_digest(with_mixed, tmp_path):
    write_entry(tmp_path / "in" / "model.pdb", {"A": (LABELS[0][2], None)}, ("A", 4, "software"))
    write_fasta(tmp_path / "in" / "more.fa", [("new", mutated(rng, MIXED_LABELS[0][2], 0.1))])
    arguments = ["--store", str(with_mixed.store.root), "predict", str(tmp_path / "in")]
    lines = [
        " ".join(line.split()) for line in CliRunner().invoke(main, arguments).stdout.splitlines()
    ]
    assert lines[2].startswith("new hetero-oligomer predicted 0.9")
    assert "identical to m00a, a hetero-oligomer" in lines[2]
    assert (
        lines[3]
        == "model A homodimer curated 0.930 stoichiometry A4; but observed as a homotetramer"
    )


def test_bad_structures_are_named(with_mixed, tmp_path):
    (tmp_path / "empty.pdb").write_text("")
    water = "HETATM    1  O   HOH A   1       0.000   0.000   0.000  1.00  0.00           O\n"
    (tmp_path / "water.pdb").write_text(water)
    with pytest.raises(BatchError) as failure:
        with_mixed.predict(tmp_path / "empty.pdb", tmp_path / "water.pdb", tmp_path / "none.cif")
    assert len(failure.value.failures) == 3
    assert "water.pdb: it has no protein chain" in str(failure.value)


def test_structures_alone_train_a_model(warehouse, tmp_path):
    for number, (_, count, sequence) in enumerate(families([1, 2] * 6)):
        path = tmp_path / "entries" / f"1a{number:02d}.pdb"
        write_entry(path, {"A": (sequence, None)}, ("A", count, "author"))
    warehouse.ingest_structures(tmp_path / "entries")
    assert build(warehouse)["quaternary_model"].startswith("fitted to 24 proteins of assemblies")
    row = warehouse.predict(write_fasta(tmp_path / "new.fa", [("new", sequence[5:])])).row(
        0, named=True
    )
    assert (row["state"], row["homologue"]) == ("homodimer, if not in a mixed complex", "1a23:A")


def test_sql_names_the_states_as_python_does(warehouse):
    names = warehouse.sql("select state_name(n) from range(30) as t(n) order by n").to_series()
    assert names.to_list() == list(map(state_name, range(30)))


def test_real_entries(warehouse, real_data):
    expected = {
        ("1a50", "A"): ("hetero-oligomer", "A2B2"),  # tryptophan synthase
        ("1at1", "A"): ("hetero-oligomer", "A6B6"),  # aspartate carbamoyltransferase
        ("1ejw", "C"): ("hetero-oligomer", "A3B3C3"),  # urease
        ("1ncb", "N"): ("homotetramer", "A4"),  # neuraminidase with a Fab
        ("2p48", "A"): ("monomer", "A"),  # ribonuclease A with a nanobody
        ("1znj", "B"): ("homohexamer", "A6"),  # insulin, some of whose chains lack a residue
        ("4cha", "B"): ("homodimer", "A2"),  # chymotrypsin, in three pieces
    }
    paths = [next((real_data / "structures").glob(f"{name}.*")) for name, _ in expected]
    warehouse.ingest_structures(*paths)
    for _ in ("before the mapping", "after it"):
        rows = warehouse.sql(
            "select structure_id[-4:], chain, state, stoichiometry from chain_states"
        )
        assert expected.items() <= {row[:2]: row[2:] for row in rows.rows()}.items()
        warehouse.build("uniprot_mapping")


def test_a_site_of_two_chains_in_a_predicted_monomer(warehouse, tmp_path):
    trypsin = gemmi.one_letter_code([residue.name for residue in builders.read()[0][0]])
    ingest(warehouse, [*LABELS, ("relative", 1, mutated(rng, trypsin, 0.2))])
    builders.store_triad_template(warehouse, tmp_path)
    whole = assemblies.with_copies(builders.read(), "C2")
    split = assemblies.with_copies(builders.read(), "C2")
    swapped = [residue for residue in split[0][0] if residue.seqid.num > 130]
    builders.move(swapped, assemblies.rotations("C2")[1], np.zeros(3))
    paths = (
        builders.write(s, tmp_path / f"{n}.cif") for n, s in (("whole", whole), ("split", split))
    )
    warehouse.ingest_structures(*paths)
    configure(warehouse, "[quaternary]\ntraining_dataset = 'main'")
    warehouse.build("site_probabilities", "chain_predictions")
    query = "select structure_id, chains, state, basis from shared_sites_in_monomers"
    assert warehouse.sql(query).rows() == [("split", ["A", "A-2"], "homodimer", "observed")]


def test_sync_predicts_new_chains_and_refits_nothing(with_mixed, tmp_path):
    archive = Archive(tmp_path / "pdb")
    archive.release("1aaa", builders.mmcif("1lfm_A"))
    model = with_mixed.sql("select model_id from quaternary_models").item()
    with_mixed.sync(mirror=archive.root, scope="archive")
    assert with_mixed.sql("select model_id from chain_states").item() == model
    assert with_mixed.build("state_evidence", dry_run=True).row(-1)[1] == "up to date"
