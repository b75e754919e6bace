import gzip
import hashlib
import json
from urllib.parse import parse_qs, urlsplit

import builders
import pytest
from services import HOLDINGS, Reply

from warehouse import BatchError, WarehouseError
from warehouse.ingest.formats.aaindex import built_in_path

HTML = Reply(b"<!DOCTYPE html><html><body>Down for maintenance</body></html>")
BACTERIA = "taxonomic_divisions/uniprot_sprot_bacteria.dat.gz"


def ids(warehouse):
    return warehouse.sql("select structure_id from structures order by all").to_series().to_list()


@pytest.fixture(scope="module")
def entries(sample):
    text = gzip.decompress((sample / "proteins.dat.gz").read_bytes())
    return [entry + b"\n//\n" for entry in text.split(b"\n//\n")[:7]]


@pytest.fixture
def uniprot(server, entries):
    """Serves three entries a page. Its lists give the release, and the total, of each reply."""

    def search(path):
        start = int(parse_qs(urlsplit(path).query).get("cursor", [0])[0])
        release = search.releases.pop(0) if len(search.releases) > 1 else search.releases[0]
        headers = {"x-uniprot-release": release, "x-total-results": search.total}
        if start + 3 < len(entries):
            headers["link"] = (
                f'<{server.url}uniprotkb/search?fields=a,b&cursor={start + 3}>; rel="next"'
            )
        return Reply(
            gzip.compress(b"".join(entries[start : start + 3]), mtime=0),
            200,
            tuple(headers.items()),
        )

    search.releases, search.total = ["2026_05"], len(entries)
    server.handlers["uniprotkb/search"] = search
    return search


SECOND_PAGE = "uniprotkb/search?fields=a,b&cursor=3"


@pytest.mark.parametrize(
    "trouble",
    [
        [],
        [Reply(status=429)],
        [Reply(status=429, headers=(("Retry-After", "0"),))],
        [Reply(status=s) for s in (500, 502, 504)],
        [HTML],
        [Reply(gzip.compress(b"ID   CUT\n"))],
    ],
    ids=["none", "429", "429 with a wait", "5xx", "web page", "half a page"],
)
def test_a_query_survives_passing_trouble(warehouse, server, uniprot, trouble):
    server.scripts[SECOND_PAGE] = trouble
    assert warehouse.fetch_swissprot("ec:3.2.1.23 OR ec:1.1.1.1").added == 7
    assert parse_qs(urlsplit(server.requests[0][0]).query)["query"] == [
        "(ec:3.2.1.23 OR ec:1.1.1.1) AND reviewed:true"
    ]
    assert warehouse.sql("select release from releases").item() == "2026_05"
    assert not list((warehouse.store.root / "downloads").rglob("*"))


def test_a_release_that_changes_between_pages(warehouse, uniprot):
    uniprot.releases = ["1", "2", "3", "4"]
    with pytest.raises(WarehouseError, match="release changed from 3 to 4"):
        warehouse.fetch_swissprot("x")
    assert warehouse.sql("from proteins").is_empty()
    uniprot.releases = ["4", "4", "5"]
    assert warehouse.fetch_swissprot("x").added == 7
    assert warehouse.sql("select release from releases").item() == "5"


def test_a_query_that_fails_deletes_nothing_and_resumes(warehouse, server, uniprot):
    warehouse.fetch_swissprot("x")
    uniprot.total = 8
    with pytest.raises(WarehouseError, match="7 entries, not the 8"):
        warehouse.fetch_swissprot("x")
    uniprot.total = 7
    server.scripts[SECOND_PAGE.replace("3", "6")] = [Reply(status=503)] * 4
    with pytest.raises(WarehouseError, match=r"HTTP 503 .*tried 4 times"):
        warehouse.fetch_swissprot("x")
    assert len(warehouse.sql("from proteins")) == 7
    server.requests.clear()
    assert warehouse.fetch_swissprot("x").unchanged == 7
    assert len(server.requests) == 2


def test_uniprots_own_message_is_shown(warehouse, server):
    server.handlers["uniprotkb/search"] = lambda _: Reply(b'{"messages": ["no field nope"]}', 400)
    with pytest.raises(WarehouseError, match=r"HTTP 400.*no field nope"):
        warehouse.fetch_swissprot("nope:1")
    assert len(server.requests) == 1


@pytest.fixture
def bulk(server, entries):
    content = gzip.compress(b"".join(entries))
    server.put(BACTERIA, content)
    server.put(
        "taxonomic_divisions/RELEASE.metalink",
        f"""<metalink xmlns="http://www.metalinker.org/" version="3.0"><version>2026_05</version>
        <files><file name="uniprot_sprot_bacteria.dat.gz"><size>{len(content)}</size><verification>
        <hash type="md5">{hashlib.md5(content).hexdigest()}</hash></verification></file></files>
        </metalink>""".encode(),
    )
    return content


def test_a_cut_off_download_resumes_also_in_a_later_run(warehouse, server, bulk):
    server.scripts[BACTERIA] = [Reply(bulk, cut_at=500)] * 4
    with pytest.raises(WarehouseError, match="cut off"):
        warehouse.fetch_swissprot(division="bacteria")
    assert warehouse.fetch_swissprot(division="bacteria").added == 7
    assert [asked for _, asked in server.requests if asked] == [
        f"bytes={n}-" for n in (500, 1000, 1500, 2000)
    ]


def test_a_file_that_changed_meanwhile_starts_again(warehouse, server, bulk):
    server.scripts[BACTERIA] = [Reply(bulk[::-1], cut_at=500)]
    assert warehouse.fetch_swissprot(division="bacteria").added == 7


def test_a_wrong_checksum(warehouse, server, bulk, entries):
    server.put(BACTERIA, gzip.compress(entries[0]))
    with pytest.raises(WarehouseError, match="MD5 sum is not that of release 2026_05"):
        warehouse.fetch_swissprot(division="bacteria")
    assert warehouse.sql("from proteins").is_empty()


def test_pdb_entries_by_id_from_a_file_and_from_sites(warehouse, server, archive, tmp_path):
    for name in ("1abc", "2abc", "3abc", "4abc", "5old"):
        archive.release(name, builders.mmcif("1lfm_A"))
    archive.withdraw("5old", superseded_by="4ABC")
    (tmp_path / "ids.csv").write_text("\ufeffpdb_id\r\n2ABC, 5old # two\r\n9xyz\r\n")
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + "3abc,s,F,A,1,,\nmine,s,F,A,1,,\n")
    warehouse.ingest_sites(tmp_path / "sites.csv")
    with pytest.raises(BatchError) as caught:
        warehouse.fetch_pdb("pdb_00001abc", tmp_path / "ids.csv", "../etc", from_sites=True)
    assert {failure.path: failure.cause for failure in caught.value.failures} == {
        "../etc": "not a PDB id, nor a file that lists some",
        "5old": "withdrawn from the archive, and superseded by 4abc",
        "9xyz": "the archive has no such entry",
    }
    assert ids(warehouse) == ["pdb_00001abc", "pdb_00002abc", "pdb_00003abc"]
    assert warehouse.sql(
        "select min(source_path) from structures"
    ).item() == server.url + archive.path("1abc")
    server.requests.clear()
    assert warehouse.fetch_pdb("1abc").unchanged == 1
    assert [path for path, _ in server.requests] == [f"/{HOLDINGS}"]


def test_a_structure_is_no_list_of_ids(warehouse, server):
    with pytest.raises(WarehouseError, match="not a list of ids"):
        warehouse.fetch_pdb(builders.TRYPSIN)
    assert server.requests == []


def test_an_entry_and_a_users_file_never_replace_each_other(warehouse, archive, tmp_path):
    archive.release("1abc", builders.mmcif("1lfm_A"))
    mine = builders.write(builders.triad(), tmp_path / "1abc.pdb")
    warehouse.ingest_structures(mine)
    with pytest.raises(BatchError, match=r"your own file .*--replace"):
        warehouse.fetch_pdb("1abc")
    warehouse.fetch_pdb("1abc", replace=True)
    with pytest.raises(BatchError, match=r"fetched from http.*--replace"):
        warehouse.ingest_structures(mine)
    assert warehouse.sql("select origin from structures").item() == "pdb"


def test_a_password_reaches_neither_messages_nor_the_store(warehouse, server, archive):
    archive.release("1abc", builders.mmcif("1lfm_A"))
    archive.release("2abc", b"not a structure")
    (warehouse.store.root / "warehouse.toml").write_text(
        server.settings().replace("//", "//me:secret@")
    )
    with pytest.raises(BatchError, match="not a PDB or mmCIF") as caught:
        warehouse.fetch_pdb("1abc", "2abc")
    texts = [str(caught.value), warehouse.store.snapshot().to_json()]
    texts += [
        str(warehouse.sql(f"from {name}").rows())
        for name in ("structures", "releases", "ingest_errors")
    ]
    assert all("secret" not in text for text in texts) and len(ids(warehouse)) == 1


def publish_model(server, version, structure):
    """AlphaFold DB lists an isoform's model beside the entry's own."""
    models = [
        {"uniprotAccession": name, "cifUrl": f"{server.url}files/AF-{name}-F1-model_{version}.cif"}
        for name in ("P69905-2", "P69905")
    ]
    server.put("prediction/P69905", json.dumps(models).encode())
    server.put(f"files/AF-P69905-F1-model_{version}.cif", builders.mmcif(structure))


def test_alphafold_follows_the_address_that_it_is_given(warehouse, server):
    publish_model(server, "v4", "1lfm_A")
    with pytest.raises(BatchError, match="Q99999: AlphaFold DB has no model"):
        warehouse.fetch_alphafold("p69905", "Q99999")
    publish_model(server, "v6", "2pcb_B")
    assert warehouse.fetch_alphafold("P69905").changed == 1
    query = (
        "select item, is_predicted, release from structures join releases on item = structure_id"
    )
    assert warehouse.sql(query).rows() == [("AF-P69905-F1", True, "v6")]


def test_two_spellings_of_an_accession_are_one_download(warehouse, server):
    publish_model(server, "v4", "1lfm_A")
    assert warehouse.fetch_alphafold("P69905", "AF-P69905-F1").added == 1
    assert len(server.requests) == 2


def test_a_complex_is_fetched_by_its_own_id(warehouse, server):
    name = "AF-0000000012345678"
    model = {"modelEntityId": name, "cifUrl": f"{server.url}files/{name}-model_v1.cif"}
    chains = [model | {"uniprotAccession": accession} for accession in ("P00001", "P00002")]
    server.put(f"prediction/{name}", json.dumps(chains).encode())
    server.put(f"files/{name}-model_v1.cif", builders.mmcif("1lfm_A"))
    assert warehouse.fetch_alphafold(name.lower(), f"{name}-model_v1", f"{name}-v1").added == 1
    assert len(server.requests) == 2
    query = (
        "select item, is_predicted, release from structures join releases on item = structure_id"
    )
    assert warehouse.sql(query).rows() == [(name, True, "v1")]
    with pytest.raises(BatchError, match="AF-0000000000000001: AlphaFold DB has no model"):
        warehouse.fetch_alphafold("AF-0000000000000001")


def test_a_model_that_arrives_at_last_leaves_ingest_errors(warehouse, server):
    server.scripts["prediction/P69905"] = [Reply(status=503)] * 4
    with pytest.raises(BatchError, match="prediction/P69905: HTTP 503"):
        warehouse.fetch_alphafold("P69905")
    assert len(warehouse.sql("from ingest_errors")) == 1
    publish_model(server, "v4", "1lfm_A")
    warehouse.fetch_alphafold("P69905")
    assert warehouse.sql("from ingest_errors").is_empty()


def test_mcsa_and_aaindex(warehouse, server):
    chain = {"pdb_id": "1abc", "chain_name": "A", "code": "His", "auth_resid": 57}
    body = json.dumps([{"mcsa_id": 2, "residue_chains": [chain]}]).encode()
    server.scripts["api/residues/?format=json"] = [HTML, Reply(body[:30]), Reply(body)]
    assert warehouse.fetch_mcsa().added == 1
    server.put("aaindex1", built_in_path().read_bytes())
    assert warehouse.fetch_aaindex().added == 566
    number = warehouse.store.snapshot().number
    assert (
        warehouse.fetch_aaindex().unchanged == 566 and warehouse.store.snapshot().number == number
    )


def test_nobody_listening(run, server):
    server.shutdown()
    server.server_close()
    result = run("fetch", "mcsa")
    assert result.exit_code == 1 and "the connection failed (tried 4 times)" in result.stderr


def test_sifts_comes_with_the_folds_of_cath(warehouse, server):
    files = {
        "uniprot": "PDB,CHAIN,SP_PRIMARY,RES_BEG,RES_END,PDB_BEG,PDB_END,SP_BEG,SP_END\n"
        "1abc,A,P00001,1,9,1,9,1,9\n",
        "enzyme": "PDB,CHAIN,ACCESSION,EC_NUMBER\n1abc,A,P00001,3.4.21.4\n",
        "cath_uniprot": "PDB,CHAIN,SP_PRIMARY,CATH_ID\n1abc,A,P00001,1abcA01\n",
    }
    for name, text in files.items():
        server.put(f"pdb_chain_{name}.csv.gz", gzip.compress(text.encode()))
    server.put("cath-domain-list.txt", b"# A list\n1abcA01 2 40 10 10 1 1 1 1 1 99 2.000\n")
    warehouse.fetch_sifts()
    query = "select fold from sifts_cath join cath_domains using (cath_domain)"
    assert warehouse.sql(query).item() == "2.40.10"
