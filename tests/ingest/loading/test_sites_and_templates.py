import json

import builders
import pytest

from warehouse import BatchError

CLEAN = """\
pdb_id,site_id,family,chain,residue_number,insertion_code,residue_name,role
1e10,s,M0001,A,57,,HIS,catalytic
1e10,s,M0001,A,60,A,GLY,main_chain
"""
SITE = [
    ("pdb_00001e10", "M0001", "A", 57, "", "HIS", "catalytic"),
    ("pdb_00001e10", "M0001", "A", 60, "A", "GLY", "main_chain"),
]
COLUMNS = """
    select structure_id, family, chain, residue_number, insertion_code, residue_name, role
    from sites order by all
"""


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "My sites, 2026\n\n" + CLEAN.replace("\n1e10", "\n,,,,,,,\n1e10") + "\n\n",
        CLEAN.upper().replace("_", " "),
        CLEAN.replace("57,,HIS", "57.0,NA,His").replace(
            "60,A,GLY,main_chain", "60A,,G,Mainchain catalytic"
        ),
        CLEAN.replace(",", ", ").replace("M0001", '"m0001"'),
    ],
)
def test_site_tables_as_people_save_them(warehouse, tmp_path, text):
    (path := tmp_path / "sites.csv").write_bytes(text.encode())
    warehouse.ingest_sites(path)
    assert warehouse.sql(COLUMNS).rows() == SITE
    assert warehouse.ingest_sites(path).unchanged == 1 == warehouse.store.snapshot().number


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN[:-22], "line 3: the file is truncated"),
        (CLEAN.replace("family", "kin"), "no column named family"),
        (CLEAN.replace("57", "x7"), "line 2: residue_number is 'x7'"),
        (CLEAN.replace("catalytic", "helpful"), "line 2: role is 'helpful'"),
        (CLEAN.replace("1e10", "1.00E+10"), "a spreadsheet has turned it"),
        (CLEAN.replace("M0001", "M0002", 1), "line 3: site s has family"),
    ],
)
def test_bad_site_tables(warehouse, tmp_path, text, cause):
    (path := tmp_path / "sites.csv").write_text(CLEAN)
    warehouse.ingest_sites(path)
    path.write_text(text)
    with pytest.raises(BatchError, match=f"{path}: .*{cause}"):
        warehouse.ingest_sites(path)
    assert warehouse.sql(COLUMNS).rows() == SITE


def test_mcsa_json_and_flat_file_agree(warehouse, tmp_path):
    def residue(code, number, location, function, homologue):
        chains = [
            {
                "pdb_id": "1abc",
                "chain_name": "A",
                "code": code,
                "resid": 1,
                "auth_resid": number,
                "is_reference": True,
            },
            {
                "pdb_id": "2abc",
                "chain_name": "B",
                "code": homologue,
                "resid": 1,
                "auth_resid": number,
                "is_reference": False,
            },
        ]
        return {
            "mcsa_id": 7,
            "function_location_abv": location,
            "ptm": "",
            "roles": [{"function": function}],
            "residue_chains": chains,
        }

    residues = [
        residue("His", 57, "", "proton donor", "Ala"),
        residue("Asp", 9, "", "metal ligand", "Asp"),
        residue("Gly", 60, "main-N", "activator", "Gly"),
    ]
    (tmp_path / "entries.json").write_text(json.dumps({"results": [{"residues": residues}]}))
    (tmp_path / "curated_data.csv").write_text(
        "M-CSA ID,Uniprot IDs,PDB,EC,kind,PDB code,chain,resid,location,role,role type,role group\n"
        "M0007,P1,1abc,1.1.1.1,residue,His,A,57,side_chain,proton donor,reactant,None\n"
        "M0007,P1,1abc,1.1.1.1,residue,His,A,57,side_chain,metal ligand,reactant,None\n"
        "M0007,P1,1abc,1.1.1.1,residue,Asp,A,9,side_chain,metal ligand,interaction,None\n"
        "M0007,P1,1abc,1.1.1.1,residue,Gly,A,60,main_chain_amide,activator,spectator,None\n"
        "M0007,P1,1abc,1.1.1.1,product,,C1,15,butane-1,2-diol,,,\n"
    )
    warehouse.ingest_sites(tmp_path / "curated_data.csv")
    assert [row[3:] for row in warehouse.sql(COLUMNS).rows()] == [
        (9, "", "ASP", "cofactor_binding"),
        (57, "", "HIS", "catalytic"),
        (60, "", "GLY", "main_chain"),
    ]
    batch = warehouse.ingest_sites(tmp_path / "entries.json")
    assert (batch.added, batch.changed, batch.unchanged) == (1, 0, 1)
    mutant = warehouse.sql("select distinct evidence, is_complete from sites where chain = 'B'")
    assert mutant.rows() == [("homology", False)]


def test_a_homologues_chain_is_not_a_whole_site_that_spans_chains(warehouse, tmp_path):
    def residue(number, chain):
        at = {"pdb_id": "1abc", "chain_name": chain, "code": "His", "auth_resid": number}
        homologue = at | {"pdb_id": "2abc", "chain_name": "A", "is_reference": False}
        return {"mcsa_id": 1, "residue_chains": [at, homologue]}

    (tmp_path / "a.json").write_text(json.dumps([residue(5, "A"), residue(9, "B")]))
    warehouse.ingest_sites(tmp_path / "a.json")
    found = warehouse.sql("select distinct evidence, is_complete from sites order by all")
    assert found.rows() == [("homology", False), ("literature", True)]


CURATED = """\
M-CSA ID,Uniprot IDs,PDB,EC,kind,PDB code,chain,resid,location,role
M0001,P1,1abc,1.1.1.1,residue,His,AA,5,side_chain,metal ligand
"""
LITERATURE = """\
PDB ID,SITE NUMBER,RESIDUE TYPE,CHAIN ID,RESIDUE NUMBER,CHEMICAL FUNCTION,EVIDENCE,LITERATURE ENTRY
1abc,0,His,A,5,S,LIT,1abc
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CURATED, ("M0001", "A-2", 5, "cofactor_binding")),
        (LITERATURE, ("CSA_1abc", "A", 5, "catalytic")),
    ],
    ids=["curated", "literature"],
)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "From M-CSA\n\n" + text.replace(",", "; ") + "  \n",
        lambda text: text.replace(",0,", ",0.0,").replace(",5,", ",5.0,"),
        lambda text: "".join(",".join(row.split(",")[::-1]) + "\n" for row in text.splitlines()),
    ],
)
def test_flat_files_as_people_save_them(warehouse, tmp_path, text, expected, saved):
    (tmp_path / "a.csv").write_text(saved(text))
    warehouse.ingest_sites(tmp_path / "a.csv")
    assert warehouse.sql("select site_id, chain, residue_number, role from sites").rows() == [
        expected
    ]


def mcsa_json(**changes):
    chain = {"pdb_id": "1abc", "chain_name": "A", "code": "His", "auth_resid": 5} | changes
    return json.dumps([{"mcsa_id": 1, "residue_chains": [chain]}])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", CURATED.replace(",side_chain,metal ligand", ""), "line 2: .*stops short"),
        ("a.csv", CURATED.replace("role", "part"), "no column named role"),
        ("a.csv", LITERATURE.replace(",0,", ",n/a,"), "line 2: site_number is 'n/a'"),
        ("a.csv", LITERATURE + "Total,0,,,5,,,\n", "line 3: residue_type is empty"),
        ("a.json", mcsa_json(pdb_id=None), "pdb_id is None"),
        ("a.json", mcsa_json(chain_name=None), "chain_name is None"),
        ("a.json", mcsa_json(auth_resid=10**12), "the residue number is"),
    ],
    ids=["short", "column", "site", "total", "entry", "chain", "number"],
)
def test_a_bad_mcsa_file_does_not_stop_the_others(warehouse, tmp_path, name, text, cause):
    (good := tmp_path / "sites.csv").write_text(CLEAN)
    (bad := tmp_path / name).write_text(text)
    with pytest.raises(BatchError, match=f"{name}: .*{cause}"):
        warehouse.ingest_sites(bad, good)
    assert warehouse.sql(COLUMNS).rows() == SITE


def test_real_mcsa_files(warehouse, real_data):
    upstream = real_data / "enzymes" / "upstream"
    assert warehouse.ingest_sites(upstream / "curated_data.csv.gz").added == 961
    assert warehouse.ingest_sites(upstream / "literature_pdb_residues.csv.gz").added > 900
    lactamase = warehouse.sql("select distinct residue_number from sites where family = 'M0002'")
    assert {70, 73, 130, 166} <= set(lactamase.to_series())


def test_each_role_gives_its_atoms(warehouse, tmp_path):
    warehouse.ingest_structures(builders.STRUCTURES / "1a8o.pdb.gz")
    roles = [(151, "modified"), (152, "cofactor_binding"), (153, "main_chain"), (156, "catalytic")]
    rows = "".join(f"t,F,1A8O,A,{number},,{role}\n" for number, role in roles)
    (tmp_path / "t.csv").write_text(builders.TEMPLATE_HEADER + rows)
    warehouse.ingest_templates(tmp_path / "t.csv")
    query = """
        select residue_name, string_agg(atom_name, ' ' order by atom_number), min(match_mode)
        from template_atoms group by 1, residue_number order by residue_number
    """
    assert warehouse.sql(query).rows() == [
        ("MET", "CB CG SD CE", 0),
        ("ASP", "N CA C O CB CG OD1 OD2", 0),
        ("ILE", "N CA C O", 100),
        ("GLY", "N CA C O", 100),
    ]
    assert warehouse.ingest_templates(tmp_path / "t.csv").unchanged == 1
    assert warehouse.store.snapshot().number == 2


JESS = (
    "REMARK TEMPLATE\n"
    + "".join(builders.jess_line(0, "CA", "SER", n, (n, 4 * n, 0), "S") for n in range(3))
    + "END\n"
)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.pdb", "", "empty"),
        ("t.pdb", JESS[:-40], "truncated"),
        ("t.pdb", JESS[:-4], "truncated"),
        ("t.pdb", ">x\nMK\n", "no ATOM lines"),
        ("t.pdb", builders.text_of(builders.TRYPSIN), "looks like a structure"),
        ("t.csv", builders.TEMPLATE_HEADER + "t,F,9xyz,A,1,,\n", "lacks pdb_00009xyz"),
        (
            "t.csv",
            builders.TEMPLATE_HEADER + "t,F,1a0j_A,A,57,,\nt,F,1a0j_A,B,57,,\n",
            "no residue 57 of chain 'B'",
        ),
        (
            "t.csv",
            builders.TEMPLATE_HEADER + "t,F,1a0j_A,A,57,,\nt,F,1a0j_A,A,102,,\n",
            "belongs to .*good",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_bad_templates(warehouse, tmp_path, name, text, cause):
    warehouse.ingest_structures(builders.TRYPSIN)
    (tmp_path / "good").mkdir()
    (tmp_path / "good" / "t.pdb").write_text(JESS)
    warehouse.ingest_templates(tmp_path / "good")
    (tmp_path / name).write_text(text)
    with pytest.raises(BatchError, match=f"{name}: .*{cause}"):
        warehouse.ingest_templates(tmp_path / name)
    assert len(warehouse.sql("from template_atoms")) == 3
