"""The analysts' views, on copies of urokinase that are annotated in different ways."""

import re

import builders
import polars as pl
import pytest

from warehouse import Warehouse

UROKINASE = builders.text_of(builders.STRUCTURES / "4zhl.cif.gz")
TRIAD = [224, 275, 376]  # His57, Asp102 and Ser195 in P00749


def entry(accession, sequence, ec, active_site):
    return (
        f"ID   TEST   Reviewed;   {len(sequence)} AA.\nAC   {accession};\n"
        f"DE   RecName: Full=Test; {f'EC={ec};' * bool(ec)}\n"
        f"FT   ACT_SITE        {active_site}\nSQ   SEQUENCE   {len(sequence)} AA;\n"
        f"     {sequence}\n//\n"
    )


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysis")
    warehouse = Warehouse(folder / "store", jobs=1)

    def write(name, text):
        (folder / name).write_text(text)
        return folder / name

    def copy(number):
        return write(f"{number}aaa.cif", UROKINASE.replace("P00749", f"P0000{number}"))

    warehouse.ingest_structures(*map(copy, (1, 2, 3, 4, 5)), builders.STRUCTURES / "1a8o.pdb.gz")
    rows = [f"triad,M0173,1aaa,U,{n},{name},catalytic,3.4.21.4\n" for n, name in builders.TRIAD]
    header = builders.TEMPLATE_HEADER.replace("\n", ",ec\n")
    warehouse.ingest_templates(
        write("templates.csv", header + "".join(rows)), tolerance=6, max_rmsd=4
    )
    sequence = (
        "G" * 178
        + warehouse.sql("select max(deposited_sequence) from chains where chain = 'U'").item()
    )
    entries = [("P00001", "3.4.21.73", 376), ("P00002", "", 376), ("P00003", "1.1.1.1", 200)]
    text = "".join(entry(accession, sequence, *rest) for accession, *rest in entries)
    warehouse.ingest_proteins(write("proteins.dat", text + entry("P00009", "MKH", "", 1)))
    warehouse.ingest_sifts(
        write("ec.csv", "PDB,CHAIN,ACCESSION,EC_NUMBER\n4aaa,U,P00004,?\n"),
        write(
            "cath.csv",
            "PDB,CHAIN,SP_PRIMARY,CATH_ID\n"
            + "".join(f"{n}aaa,U,P0000{n},{n}aaaU01\n" for n in (1, 2, 3)),
        ),
        write(
            "domains.txt",
            "".join(
                f"{n}aaaU01 {c} 1 1 1 1 1 1 99 2.0\n"
                for n, c in ((1, "2 40 10"), (2, "2 40 10"), (3, "3 40 50"))
            ),
        ),
    )
    warehouse.build("candidates")
    first = warehouse.store.snapshot().number
    warehouse.ingest_structures(copy(6))
    warehouse.build("candidates")
    warehouse.ingest_structures(copy(7))
    warehouse.build("uniprot_mapping")
    return warehouse, first


@pytest.fixture
def rows(store):
    return lambda query: sorted(store[0].sql(query).rows())


def test_physical_sites_against_a_loop(demo):
    candidates = demo.sql("from candidates join templates using (template_id)")
    best, families = {}, {}
    ordered = candidates.sort(
        "probability", "rmsd", "candidate_id", descending=[True, False, False]
    )
    expected = []
    for row in ordered.select(
        "structure_id", "candidate_id", "residue_indexes", "probability", "family"
    ).to_dicts():
        places = [(row["structure_id"], index) for index in row["residue_indexes"]]
        if all([best.setdefault(place, row) is row for place in places]):  # noqa: C419  (claim all)
            expected.append((row, places))
        for place in places if row["probability"] >= 0.5 else ():
            families.setdefault(place, set()).add(row["family"])
    for source, least in (("predicted_sites", 0), ("sites_above(0.9)", 0.9)):
        assert dict(demo.sql(f"select candidate_id, other_families from {source}").rows()) == {
            row["candidate_id"]: sorted(
                {f for p in places for f in families.get(p, ())} - {row["family"]}
            )
            for row, places in expected
            if row["probability"] >= least
        }


def test_sites_in_uniprot_numbering(rows):
    assert rows("select uniprot_positions from confident_sites") == [(TRIAD,)] * 6
    assert rows("select accession, residue_number, kind from site_features") == [
        ("P00001", 195, "ACT_SITE"),
        ("P00002", 195, "ACT_SITE"),
    ]


def test_no_ec_is_not_unknown_ec(rows):
    assert rows("select pdb_id from novel_sites") == [("2aaa",), ("4aaa",)]
    assert rows("select pdb_id from confident_sites where ec_status = 'unknown'") == [
        ("5aaa",),
        ("6aaa",),
    ]


def test_not_searched_is_not_nothing_found(rows):
    assert dict(rows("select accession, site_status from protein_summary")) == {
        **{f"P0000{number}": "found" for number in range(1, 7)},
        "P00007": "not searched",
        "P00009": "no structure",
        "P12497": "nothing found",
    }


def test_contradictions(rows):
    assert rows("select accession, kind, predicted, annotated from site_contradictions") == [
        ("P00001", "ec", "3.4.21.4", "3.4.21.73"),
        ("P00003", "active_site", "224,275,376", "200"),
        ("P00003", "ec", "3.4.21.4", "1.1.1.1"),
    ]


def test_convergence(rows):
    query = "select folds, structure_count, other_folds, other_structure_id from convergent_sites"
    assert rows(query) == [(["2.40.10"], 2, ["3.40.50"], "pdb_00003aaa")]


def test_arrivals(store, rows):
    assert rows(f"select pdb_id from site_arrivals where snapshot > {store[1]}") == [("6aaa",)]
    assert len(rows(f"select pdb_id from site_arrivals where snapshot = {store[1]}")) == 5


def test_a_new_template_brings_only_its_own_sites(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path)
    warehouse.build("candidates")
    (path := tmp_path / "more.csv").write_text(
        builders.TEMPLATE_HEADER
        + "pair,F,1a0j_A,A,42,CYS,catalytic\npair,F,1a0j_A,A,58,CYS,catalytic\n"
    )
    warehouse.ingest_templates(path)
    warehouse.build("candidates")
    assert (
        warehouse.sql("select snapshot from site_arrivals where template_id = 'triad'").item() == 3
    )
    assert warehouse.sql("select snapshots from searches").item().to_list() == [3, 5]


def test_observed_and_predicted_states(store, rows):
    # 1a8o holds one chain, and a twofold axis; urokinase is alone with a short peptide.
    query = (
        "select accession, subunits, is_homomer from observed_states where accession ~ '.*(01|97)'"
    )
    assert rows(query) == [("P00001", 1, True), ("P12497", 2, True)]
    predicted = pl.DataFrame(
        {
            "accession": ["P00001", "P00002", "P00003"],
            "subunits": [1, 2, 2],
            "is_uncertain": [False, False, True],
        }
    )
    with store[0].connect() as connection:
        connection.register("predicted", predicted.to_arrow())
        connection.execute("""
            create or replace view quaternary_predictions as
            select *, '' as predicted_state, 1.0 as probability, true as is_held_out, '' as caveat
            from predicted
        """)
        assert connection.sql("select accession from state_contradictions").fetchall() == [
            ("P00002",)
        ]


def test_real_assemblies(warehouse, real_data):
    """Cleaved chymotrypsin with its inhibitor, and as a dimer; and a dimeric synthetase."""
    folder = real_data / "structures"
    warehouse.ingest_structures(
        *(next(folder.glob(f"{name}.*")) for name in ("1acb", "4cha", "12as"))
    )
    warehouse.build("uniprot_mapping")
    query = "select structure_id[-4:], subunits, is_homomer from observed_states order by all"
    assert warehouse.sql(query).rows() == [
        ("12as", 2, True),
        ("1acb", 1, False),
        ("1acb", 1, False),
        ("4cha", 2, True),
    ]


def test_every_assembly_of_a_file_is_observed(warehouse, tmp_path):
    """The authors' monomer comes first, and then the dimer that the crystal shows."""
    text = builders.text_of(builders.STRUCTURES / "1a8o.pdb.gz")
    dimer = re.search(r"(?s)REMARK 350 BIOMOLECULE: 1.*BIOMT3   2[^\n]*\n", text)[0]
    monomer = re.sub(r".*BIOMT\d   2.*\n", "", dimer)
    both = monomer + dimer.replace("BIOMOLECULE: 1", "BIOMOLECULE: 2")
    (tmp_path / "both.pdb").write_text(text.replace(dimer, both))
    warehouse.ingest_structures(tmp_path / "both.pdb")
    query = "select assembly, subunits from observed_states order by all"
    assert warehouse.sql(query).rows() == [("1", 1), ("2", 2)]
    query = "select observed_subunits, all_observed_subunits from protein_states"
    assert warehouse.sql(query).rows() == [(1, [1, 2])]
