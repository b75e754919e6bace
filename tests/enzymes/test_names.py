"""Which enzyme `scan` names, and how deep."""

import builders
import numpy as np
import pytest

from warehouse import BatchError
from warehouse.basics import ec
from warehouse.enzymes.methods.naming import deepest_sure

TRYPSIN, LYSOZYME, LACTAMASE, POLYPROTEIN = "P35033", "P00720", "P62593", "P04585"
PROTEASE = slice(488, 587)  # of the polyprotein


def named(rows):
    return rows.select("enzyme_name", "ec").rows()


@pytest.mark.parametrize(
    ("structure", "name", "number"),
    [
        ("1a0j_A", "Trypsin", "3.4.21.4"),
        ("1cho_E", "Chymotrypsin", "3.4.21.1"),
        ("1tq0_B", "Thrombin", "3.4.21.5"),
        ("5mdh_A", "Malate dehydrogenase", "1.1.1.37"),
        ("1ldm_A", "L-lactate dehydrogenase", "1.1.1.27"),
        ("1npm_A", "Serine endopeptidase", "3.4.21.-"),  # its protein is not in the reference
    ],
)
def test_structures(demo, structure, name, number):
    rows = demo.scan(structure)
    assert named(rows) == [(name, number)] and rows["ec_probability"][0] >= 0.9
    assert rows["evidence"][0] == "both"


def test_no_number_that_the_sample_knows_is_contradicted(demo):
    rows = demo.sql(
        "select own.ec, proteins.ec as truth from enzyme_predictions as own "
        "join proteins on homologue = proteins.accession "
        "where homologue_identity > 0.95 and own.ec is not null"
    )
    assert len(rows) > 35
    for number, truth in rows.rows():
        assert any(ec.agree(ec.digits(number), ec.digits(known)) for known in truth)


def test_geometry_alone_names_the_class_and_says_how_to_get_more(warehouse, run):
    pytest.importorskip("enzymm")
    result = run("scan", builders.TRYPSIN, builders.STRUCTURES / "2hhb.pdb.gz")
    assert "Serine endopeptidase" in result.stdout and "hymotrypsin" not in result.stdout
    assert "SER 195 A nucleophile" in result.stdout
    assert "`warehouse fetch reference`" in result.stderr and "in: pdb_00002hhb" in result.stderr


def test_sequences_come_in_the_files_order_with_residues_of_no_chain(demo, curated, fasta):
    sequences = {"z": LYSOZYME, "haemoglobin": "P69905", "a": TRYPSIN}
    rows = demo.scan(fasta(**{key: curated[name]["Sequence"] for key, name in sequences.items()}))
    assert rows.select("structure_id", "ec", "homologue", "evidence", "site_state").rows() == [
        ("z", "3.2.1.17", LYSOZYME, "sequence", "intact"),
        ("a", "3.4.21.4", TRYPSIN, "sequence", "intact"),
    ]
    assert rows["residues"].to_list() == ["GLU 11, ASP 20", "HIS 55, ASP 99, SER 192"]
    assert rows["roles"][1].endswith("SER 192 nucleophile")


def test_each_domain_of_a_fusion_has_its_own_activity(demo, curated, fasta):
    fusion = curated[LYSOZYME]["Sequence"] + "GGSGGS" + curated[LACTAMASE]["Sequence"]
    rows = demo.scan(fasta(fusion=fusion)).sort("ec")
    assert rows["ec"].to_list() == ["3.2.1.17", "3.5.2.6"]
    assert rows["residues"][0] == "GLU 11, ASP 20" and "SER 238" in rows["residues"][1]


@pytest.mark.parametrize("note", ["For protease activity", "Nucleophile; for retropepsin activity"])
def test_a_polyproteins_site_has_the_number_that_its_note_points_at(
    warehouse, curated, fasta, ingest_reference, note
):
    entry = curated[POLYPROTEIN] | {"Entry": "P00001"}  # of which M-CSA knows nothing
    ingest_reference(entry | {"Active site": f'ACT_SITE 513; /note="{note}"'})
    sequence = entry["Sequence"]
    rows = warehouse.scan(
        fasta(protease=sequence[PROTEASE], whole=sequence, capsid=sequence[132:363])
    )
    at_sites = rows.drop_nulls("residues").select("structure_id", "residues", "ec")
    assert at_sites.rows() == [
        ("protease", "ASP 25", "3.4.23.16"),
        ("whole", "ASP 513", "3.4.23.16"),
    ]
    assert "capsid" not in rows["structure_id"]


def test_a_site_of_unknown_activity_in_a_polyprotein_gets_no_guess(
    warehouse, curated, fasta, ingest_reference
):
    ingest_reference(curated[POLYPROTEIN] | {"Entry": "P00001", "Active site": "ACT_SITE 513"})
    rows = warehouse.scan(fasta(protease=curated[POLYPROTEIN]["Sequence"][PROTEASE]))
    assert rows.select("residues", "ec").rows() == [("ASP 25", None)]


def test_mcsa_gives_a_site_that_uniprot_does_not_list(warehouse, curated, fasta, ingest_reference):
    pytest.importorskip("enzymm")
    ingest_reference(curated[LYSOZYME] | {"Active site": ""})
    rows = warehouse.scan(fasta(lysozyme=curated[LYSOZYME]["Sequence"]))
    assert rows.select("family", "roles").rows() == [
        ("M0921", "GLU 11 proton donor/acceptor, ASP 20 nucleophile")
    ]


def test_an_enzyme_with_no_known_site_and_a_replaced_number(
    warehouse, curated, fasta, ingest_reference
):
    sequence = curated[LACTAMASE]["Sequence"]
    ingest_reference({"Entry": "P00001", "EC number": "4.99.1.1", "Sequence": sequence})
    rows = warehouse.scan(fasta(query=sequence))
    assert rows.select("ec", "residues", "site_state").rows() == [("4.98.1.1", None, None)]
    assert "ferrochelatase" in rows["enzyme_name"][0]


@pytest.mark.parametrize("mark", [{"Reviewed": "unreviewed"}, {"Entry Name": "A0A000XYZ1_HUMAN"}])
def test_unreviewed_entries_are_no_reference(warehouse, curated, fasta, ingest_reference, mark):
    ingest_reference(curated[TRYPSIN] | {"Entry": "A0A000XYZ1"} | mark)
    with pytest.raises(BatchError, match=r"queries\.fasta: the store has no curated proteins"):
        warehouse.scan(fasta(query=curated[TRYPSIN]["Sequence"]))


def test_a_digit_is_never_surer_than_the_one_before_it():
    numbers = [("3",), ("3", "4"), ("3", "4", "21"), ("1",)]
    assert deepest_sure(numbers, np.array([0.95, 0.99, 0.89, 0.2]))[-1] == (("3", "4"), 0.95)
    assert deepest_sure(numbers, np.array([0.8, 0.99, 0.99, 0.2])) == []


def test_an_empty_cell_in_the_users_own_table_means_unknown(warehouse, curated, ingest_reference):
    sequence = curated[TRYPSIN]["Sequence"]
    ingest_reference(curated[TRYPSIN], {"Entry": "mine", "EC number": "", "Sequence": sequence})
    warehouse.build("enzymes")
    assert warehouse.sql("select accession, ec from enzyme_predictions").rows() == [
        ("mine", "3.4.21.4")
    ]


def test_another_domain_of_an_enzyme_is_not_that_enzyme(
    warehouse, curated, fasta, ingest_reference
):
    binder, enzyme = curated["P69905"]["Sequence"], curated[LACTAMASE]["Sequence"]
    ingest_reference({"Entry": "P00001", "EC number": "EC 3.5.2.6", "Sequence": binder + enzyme})
    rows = warehouse.scan(fasta(binder=binder, enzyme=enzyme))
    assert rows.select("structure_id", "ec").rows() == [("enzyme", "3.5.2.6")]


def test_a_whole_polyprotein_has_all_of_its_activities(demo, curated, fasta):
    rows = demo.scan(fasta(whole=curated[POLYPROTEIN]["Sequence"]))
    assert set(rows["ec"]) == {"3.4.23.16", "2.7.7.49", "3.1.13.2", "3.1.26.13"}
