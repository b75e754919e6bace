"""A site whose serine belongs to a symmetry copy, from its table to its labels."""

import json

import assemblies
import builders
import pytest

from warehouse import BatchError

TRIAD = "HIS 57 A, ASP 102 A, SER 195 A-3"
PLACED = "select chain, symmetry_copy, problem from site_residues order by residue_number"
FLAT_HEADER = "M-CSA ID,Uniprot IDs,PDB,EC,kind,PDB code,chain,resid,location,role\n"


@pytest.fixture
def trimer(warehouse, tmp_path):
    warehouse.ingest_structures(builders.write(assemblies.split_triad("C3"), tmp_path / "1abc.cif"))
    return warehouse


def ingest_site(warehouse, tmp_path, chains):
    rows = zip(chains, builders.TRIAD, strict=True)
    text = "".join(f"1abc,,F,{chain},{number},{name},true\n" for chain, (number, name) in rows)
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + text)
    warehouse.ingest_sites(tmp_path / "sites.csv")


def flat_file(folder, chains):
    rows = zip(chains, builders.TRIAD, strict=True)
    text = "".join(f"M0001,P1,1abc,1.1,residue,{r},{c},{n},side_chain,base\n" for c, (n, r) in rows)
    (path := folder / "curated_data.csv").write_text(FLAT_HEADER + text)
    return path


def json_file(folder, in_assembly, chain="A", **details):
    residues = [
        {"chain_name": chain, "assembly_chain_name": name, "code": code, "auth_resid": number}
        for name, (number, code) in zip(in_assembly, builders.TRIAD, strict=True)
    ]
    items = [
        {"mcsa_id": 1, "residue_chains": [{"pdb_id": "1abc"} | residue]} | details
        for residue in residues
    ]
    (path := folder / "residues.json").write_text(json.dumps(items))
    return path


def distance(warehouse, first, second):
    query = "select atom_name, [x, y, z] as at from template_atoms"
    return warehouse.sql(
        f"select list_distance(a.at, b.at) from ({query}) a, ({query}) b "
        f"where a.atom_name = '{first}' and b.atom_name = '{second}'"
    ).item()


def assert_triad_is_whole(warehouse):
    histidine, _, serine = builders.triad()[0][0]
    expected = histidine["NE2"][0].pos.dist(serine["OG"][0].pos)
    assert distance(warehouse, "NE2", "OG") == pytest.approx(expected, abs=0.01)


def test_a_site_table_names_a_copy(trimer, tmp_path):
    ingest_site(trimer, tmp_path, ["A", "A", "A-3"])
    assert trimer.sql(PLACED).rows() == [("A", 1, None), ("A", 1, None), ("A", 3, None)]
    trimer.build("site_templates", "candidates")
    assert_triad_is_whole(trimer)
    labelled = (
        "select residues, is_positive from candidates join candidate_labels using (candidate_id)"
    )
    assert trimer.sql(labelled).rows() == [(TRIAD, True)]


def test_the_rows_of_a_view_are_a_site_table(trimer, tmp_path):
    ingest_site(trimer, tmp_path, ["A", "A", "A-3"])
    trimer.sql("from site_residues").write_csv(tmp_path / "again.csv")
    assert trimer.ingest_sites(tmp_path / "again.csv").unchanged == 1


def test_a_copy_that_the_structure_lacks_is_a_problem(trimer, tmp_path):
    ingest_site(trimer, tmp_path, ["A", "A", "A-4"])
    problem = trimer.sql("select problem from site_problems").item()
    assert problem == "the structure has no residue 195 in chain 'A-4'"


def test_a_template_table_names_a_copy(trimer, tmp_path):
    text = builders.TEMPLATE_HEADER + "t,F,1abc,A,57,,\nt,F,1abc,A-3,195,,\n"
    (path := tmp_path / "t.csv").write_text(text)
    trimer.ingest_templates(path)
    assert_triad_is_whole(trimer)
    path.write_text(text.replace("A-3", "A-4"))
    with pytest.raises(BatchError, match="no residue 195 of chain 'A-4'"):
        trimer.ingest_templates(path)


@pytest.mark.parametrize(
    ("chains", "label"),
    [
        (["A-2", "A-2", "A"], True),  # an image of the site
        (["A-3", "A-3", "A-2"], True),
        (["A", "A", "A-2"], False),  # the other neighbour
        (["A-3", "A-3", "A"], False),
        (["A", "A", "A"], None),
    ],
)
def test_labels_tell_copies_apart(trimer, tmp_path, chains, label):
    (tmp_path / "t.jess").write_text(
        trimer.template(f"1abc: {TRIAD}").replace("END", "REMARK FAMILY F\nEND")
    )
    trimer.ingest_templates(tmp_path / "t.jess")
    rows = zip(chains, builders.TRIAD, strict=True)
    text = "".join(f"1abc,s,F,{chain},{number},{name},true\n" for chain, (number, name) in rows)
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + text)
    trimer.ingest_sites(tmp_path / "sites.csv")
    trimer.build("candidates")
    assert trimer.sql("select is_positive from candidate_labels").item() is label


@pytest.mark.parametrize(
    ("write", "chains"),
    [
        (flat_file, ["A", "A", "AA"]),
        (flat_file, ["C", "C", "CB"]),
        (flat_file, ["A", "A", "B"]),
        (json_file, ["A", "A", "AA"]),
        (json_file, ["A", "A", "A-2"]),
        (json_file, ["A", "A", "B"]),
        (json_file, ["D", "D", "DA"]),
    ],
)
def test_mcsa_means_the_copy_that_completes_the_site(trimer, tmp_path, write, chains):
    trimer.ingest_sites(write(tmp_path, chains))
    assert trimer.sql(PLACED).rows() == [("A", 1, None), ("A", 1, None), ("A", 3, None)]
    trimer.build("site_templates")
    assert_triad_is_whole(trimer)


def test_a_copy_is_not_taken_for_the_chain_in_a_file_without_its_assembly(warehouse, tmp_path):
    warehouse.ingest_structures(builders.write(builders.triad(), tmp_path / "1abc.cif"))
    warehouse.ingest_sites(flat_file(tmp_path, ["A", "A", "AA"]))
    assert warehouse.sql("select chain from site_problems").item() == "A-2"


@pytest.mark.parametrize("sites_first", [False, True])
@pytest.mark.parametrize(("given", "meant"), [("A", "1"), ("B", "2"), ("2", "2")])
def test_mcsa_labels_lead_to_the_authors_chains(warehouse, tmp_path, sites_first, given, meant):
    structure = builders.write(assemblies.triads(["1", "2"]), tmp_path / "1abc.cif")
    actions = [
        lambda: warehouse.ingest_structures(structure),
        lambda: warehouse.ingest_sites(flat_file(tmp_path, [given] * 3)),
    ]
    for action in reversed(actions) if sites_first else actions:
        action()
    assert warehouse.sql(PLACED).rows() == [(meant, 1, None)] * 3
    warehouse.export(tmp_path / "out")
    for name, chain in (("sites", meant), ("given_sites", given)):
        for source in (name, f"'{tmp_path / 'out' / name}.parquet'"):
            assert warehouse.sql(f"select chain from {source}").rows() == [(chain,)] * 3


def test_the_chain_in_a_users_table_is_never_guessed(trimer, tmp_path):
    ingest_site(trimer, tmp_path, "BBB")
    assert len(trimer.sql("from site_problems")) == 3


def test_a_chain_of_the_file_goes_before_a_copy_of_that_name(warehouse, tmp_path):
    warehouse.ingest_structures(
        builders.write(assemblies.triads(["A", "A-2"]), tmp_path / "1abc.cif")
    )
    rows = [f"1abc,,F,{c},{n},{name},true\n" for c in ("A", "A-2") for n, name in builders.TRIAD]
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + "".join(rows))
    warehouse.ingest_sites(tmp_path / "sites.csv")
    query = "select site_id, is_complete, symmetry_copies from annotated_sites order by all"
    assert warehouse.sql(query).rows() == [("F_A", True, [1] * 3), ("F_A-2", True, [1] * 3)]


@pytest.mark.parametrize("location", ["N-term", "C-term", "main-N", "main"])
def test_the_termini_are_main_chain(warehouse, tmp_path, location):
    warehouse.ingest_sites(json_file(tmp_path, "AAA", function_location_abv=location))
    assert warehouse.sql("select distinct role from sites").item() == "main_chain"


def test_transfer_keeps_a_site_across_copies(warehouse, tmp_path):
    dimer = assemblies.with_copies(builders.read(), "C2")
    paths = [builders.write(dimer, tmp_path / f"{name}.cif") for name in ("1abc", "dimer")]
    warehouse.ingest_structures(builders.TRYPSIN, *paths)
    ingest_site(warehouse, tmp_path, ["A", "A", "A-2"])
    warehouse.build("transfer", "site_alignments")
    query = """
        select structure_id, is_complete, symmetry_copies, len(site_alignments.residue_indexes)
        from annotated_sites left join site_alignments using (structure_id)
        where evidence = 'alignment' order by all
    """
    assert warehouse.sql(query).rows() == [
        ("1a0j_A", False, [1, 1], None),
        ("dimer", True, [1, 1, 2], 3),
    ]


@pytest.mark.parametrize("name", ["mcsa_copy.csv", "mcsa_copy.json"])
def test_the_real_isocitrate_dehydrogenase(warehouse, real_data, name):
    warehouse.ingest_structures(*real_data.glob("structures/5icd.*"))
    warehouse.ingest_sites(real_data / "faults" / name)
    warehouse.build("site_templates")
    assert distance(warehouse, "OH", "NZ") == pytest.approx(3.8, abs=0.05)


def test_the_real_triosephosphate_isomerase(warehouse, real_data):
    warehouse.ingest_sites(real_data / "faults" / "mcsa_chain.csv")
    warehouse.ingest_structures(*real_data.glob("structures/1tph.*"))
    assert warehouse.sql(PLACED).rows() == [("1", 1, None)] * 7
