import gzip
import hashlib
import json

import builders
import pytest
from oligomer_data import families, write_fasta
from services import ENZCLASS, ENZYME_DAT, Reply

from warehouse import BatchError, WarehouseError
from warehouse.ingest.fetching import reference
from warehouse.ingest.formats.templates.library import library_folder

SWISSPROT = "complete/uniprot_sprot.dat.gz"
MCSA = "api/residues/"


def publish_swissprot(server, sample, release, count):
    entries = gzip.decompress((sample / "proteins.dat.gz").read_bytes()).split(b"\n//\n")
    publish_entries(server, release, b"".join(entry + b"\n//\n" for entry in entries[:count]))


def publish_entries(server, release, entries):
    content = gzip.compress(entries)
    server.put(SWISSPROT, content)
    server.put(
        "complete/RELEASE.metalink",
        f"""<metalink xmlns="http://www.metalinker.org/"><version>{release}</version>
        <file name="uniprot_sprot.dat.gz"><hash type="md5">{hashlib.md5(content).hexdigest()}</hash>
        </file></metalink>""".encode(),
    )


def residues_of(*pdb_ids):
    residue = {"chain_name": "A", "code": "His", "auth_resid": 18, "is_reference": True}
    return json.dumps(
        [
            {"mcsa_id": number, "residue_chains": [residue | {"pdb_id": pdb_id}]}
            for number, pdb_id in enumerate(pdb_ids, start=1)
        ]
    ).encode()


@pytest.fixture(autouse=True)
def sources(server, archive, sample, monkeypatch):
    monkeypatch.setattr(reference, "package_folder", lambda: None)
    server.put("enzyme.dat", ENZYME_DAT.encode())
    server.put("enzclass.txt", ENZCLASS.encode())
    server.put(MCSA, residues_of("1abc", "5old"))
    publish_swissprot(server, sample, "2026_05", 3)
    for name in ("1abc", "2abc", "5old"):
        archive.release(name, builders.mmcif("1lfm_A"))
    archive.withdraw("5old", superseded_by="2ABC")


def counts(warehouse):
    tables = ("enzyme_numbers", "sites", "structures", "proteins")
    return [len(warehouse.sql(f"from {table}")) for table in tables]


def test_enzyme_is_stored_only_when_both_files_are_whole(warehouse, server, run):
    server.put("enzclass.txt", ENZCLASS[:200].encode())
    with pytest.raises(WarehouseError, match=r"enzclass\.txt: .*truncated"):
        warehouse.fetch_enzyme()
    assert counts(warehouse)[0] == 0
    server.put("enzclass.txt", ENZCLASS.encode())
    server.scripts["enzyme.dat"] = [Reply(ENZYME_DAT[:-3].encode())]
    assert "12 added" in run("fetch", "enzyme").stderr
    assert len(warehouse.sql("from releases where source = 'enzyme'")) == 2


def test_one_command_gets_everything(warehouse, run):
    result = run("fetch", "reference")
    assert result.exit_code == 0 and counts(warehouse) == [12, 2, 1, 3]
    assert "5old is left out: withdrawn from the archive, and superseded by 2abc" in result.stderr
    assert "Next, run `warehouse build`" in result.stderr
    assert warehouse.sql("from ingest_errors").is_empty()


@pytest.mark.parametrize(
    ("path", "source", "stored"),
    [
        ("enzyme.dat", "ENZYME", [0, 2, 1, 3]),
        (MCSA + "?format=json", "M-CSA", [12, 0, 0, 3]),
        ("data/structures/divided/mmCIF/ab/1abc.cif.gz", "PDB", [12, 2, 0, 3]),
        (SWISSPROT, "Swiss-Prot", [12, 2, 1, 0]),
    ],
)
def test_a_failing_source_spares_the_others(warehouse, server, run, path, source, stored):
    server.scripts[path] = [Reply(status=503)] * 4
    result = run("fetch", "reference")
    assert result.exit_code == 1 and counts(warehouse) == stored
    assert f"{path}: HTTP 503" in result.stderr and f"Incomplete: {source}." in result.stderr
    assert run("fetch", "reference").exit_code == 0 and counts(warehouse) == [12, 2, 1, 3]


def test_only_a_new_release_is_downloaded_again(warehouse, server, sample):
    warehouse.fetch_reference()
    server.requests.clear()
    assert warehouse.fetch_reference()["Swiss-Prot"].unchanged == 3
    assert not [path for path, _ in server.requests if path.endswith((".dat.gz", ".cif.gz"))]
    publish_swissprot(server, sample, "2026_06", 4)
    assert warehouse.fetch_reference()["Swiss-Prot"].added == 1


def test_an_entry_that_the_archive_never_had_is_a_failure(warehouse, server):
    server.put(MCSA, residues_of("1abc", "9xyz"))
    with pytest.raises(BatchError, match="9xyz: the archive has no such entry"):
        warehouse.fetch_reference()
    assert counts(warehouse) == [12, 2, 1, 3]


def test_the_users_own_sites_and_files_are_left_alone(warehouse, tmp_path):
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + "2abc,s,F,A,1,,\n")
    warehouse.ingest_sites(tmp_path / "sites.csv")
    warehouse.ingest_structures(builders.write(builders.triad(), tmp_path / "1abc.pdb"))
    warehouse.fetch_reference()
    assert warehouse.sql("select origin from structures").item() == "file"


def test_the_library_goes_only_into_a_store_without_templates(warehouse, monkeypatch):
    few = next(library_folder().glob("5_residues/*/*"))
    monkeypatch.setattr("warehouse.ingest.formats.templates.library.library_folder", lambda: few)
    assert "Template library" not in warehouse.fetch_reference()
    monkeypatch.setattr(reference, "package_folder", lambda: few)
    assert warehouse.fetch_reference()["Template library"].added > 0
    assert "Template library" not in warehouse.fetch_reference()


def test_predict_needs_only_the_reference_and_a_build(warehouse, server, tmp_path):
    comments = {1: "Monomer.", 2: "Homodimer.", 0: "Heterodimer with AbcD."}
    rows = families([0, 1, 2] * 5)
    entries = "".join(
        f"ID   P{n:05d}_TEST Reviewed; 100 AA.\nAC   P{n:05d};\n"
        f"CC   -!- SUBUNIT: {comments[state]}\nSQ   SEQUENCE   100 AA;\n     {sequence}\n//\n"
        for n, (_, state, sequence) in enumerate(rows)
    )
    publish_entries(server, "2026_06", entries.encode())
    warehouse.fetch_reference()
    warehouse.build()
    found = warehouse.predict(write_fasta(tmp_path / "new.fa", [("new", rows[0][2][4:])]))
    assert found.select("state", "basis", "caveat").row(0) == ("hetero-oligomer", "predicted", None)
