import pytest

from warehouse import InputError
from warehouse.ingest.formats.sifts import read_sifts

FILES = {
    "uniprot.csv": "PDB,CHAIN,SP_PRIMARY,RES_BEG,RES_END,PDB_BEG,PDB_END,SP_BEG,SP_END\n"
    "1e10,NA,P00001,1,9,None,-2,2,10\n1e10,1,P00001,1,9,16A,,2,10\n",
    "ec.csv": "PDB,CHAIN,ACCESSION,EC_NUMBER\n1e10,A,P00001,?\n2abc,a,P00002,3.4.21.4\n",
    "cath.csv": "PDB,CHAIN,SP_PRIMARY,CATH_ID\n1e10,A,P00001,1e10A01\n1e10,A,P00001,1e10A01\n",
    "domains.txt": "1e10A01     2    40    10    10     1     1     1     1     1    59 1.000\n",
}


def test_each_file_replaces_its_own_table(warehouse, tmp_path):
    (folder := tmp_path / "sifts").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text("# 2024/03/09 - 07:08 | PDB: 10.24\n" + text)
    warehouse.ingest_sifts(folder)
    query = "select structure_id, chain, first_number, last_number from sifts_uniprot"
    assert warehouse.sql(query).rows() == [
        ("pdb_00001e10", "1", 16, None),
        ("pdb_00001e10", "NA", None, -2),
    ]
    assert warehouse.sql("select ec from sifts_ec")["ec"].to_list() == ["", "3.4.21.4"]
    assert warehouse.ingest_sifts(folder).unchanged == 6
    assert warehouse.store.snapshot().number == 1
    (folder / "ec.csv").write_text("pdb;chain;accession;ec_number\r\n3ABC;A;P00003;1.1.1.1\r\n")
    warehouse.ingest_sifts(folder / "ec.csv")
    assert warehouse.sql("select structure_id from sifts_ec").item() == "pdb_00003abc"
    query = "select fold from sifts_cath join cath_domains using (cath_domain)"
    assert warehouse.sql(query).item() == "2.40.10"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("PDB,CHAIN,PFAM_ID\n1abc,A,PF1\n", "not a SIFTS table"),
        (FILES["ec.csv"].replace("1e10", "1.00E+10"), "line 2: PDB is .*, not a PDB id"),
        (FILES["uniprot.csv"].replace(",9,", ",x,"), "line 2: RES_END is 'x'"),
        (FILES["ec.csv"] + "3abc,A", "truncated"),
        (FILES["domains.txt"] + "1e10A02     2", "line 2: truncated"),
    ],
)
def test_bad_files(tmp_path, text, cause):
    (path := tmp_path / "file.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_sifts(path)
