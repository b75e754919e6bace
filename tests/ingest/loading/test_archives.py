"""An archive is read like a folder."""

import gzip
import io
import random
import tarfile
import zipfile

import builders
import pytest

from warehouse import BatchError, Warehouse
from warehouse.ingest.formats.archives import access, members
from warehouse.ingest.formats.files import find_files, open_binary, read_bytes
from warehouse.ingest.loading import structures

TRYPSIN = builders.text_of(builders.TRYPSIN).encode()
ENDINGS = [".zip", ".tar", ".tar.gz", ".TGZ", ".tar.bz2", ".tar.xz"]
FILES = {
    "z/ranked_0.pdb": TRYPSIN,
    "./AF-P00001-F1-model_v4.cif.gz": gzip.compress(builders.mmcif("1kyo_W")),
    "a/1A8O.pdb.gz": (builders.STRUCTURES / "1a8o.pdb.gz").read_bytes(),
    "__MACOSX/z/._ranked_0.pdb": b"\0\5",
    "scores.json": b"{}",
}


def pack(path, files, compression=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    pairs = files.items() if isinstance(files, dict) else files
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", compression) as archive:
            for name, content in pairs:
                archive.writestr(name, content)
        return path
    kind = {".tar": "", ".TGZ": "gz"}.get(path.suffix, path.suffix[1:])
    with tarfile.open(path, f"w:{kind}") as archive:
        for name, content in pairs:
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return path


def ids(warehouse):
    return warehouse.sql("select structure_id from structures order by all").to_series().to_list()


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_archive_gives_what_its_folder_gives(warehouse, tmp_path, ending):
    for name, content in FILES.items():
        (path := tmp_path / "folder" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    (unpacked := Warehouse(tmp_path / "other", jobs=1)).ingest_structures(tmp_path / "folder")
    archive = pack(tmp_path / f"models{ending}", FILES)
    warehouse.ingest_structures(archive)
    assert ids(warehouse) == ["AF-P00001-F1", "pdb_00001a8o", "z/ranked_0"]
    builders.assert_same_rows(warehouse, unpacked, "structures", ignore=["source_path"])
    assert warehouse.ingest_structures(archive).unchanged == 3


def test_archives_in_a_folder_and_paths_into_one(warehouse, tmp_path):
    pack(tmp_path / "in" / "lacZ.zip", {"ranked_0.pdb": TRYPSIN})
    pack(tmp_path / "in" / "notes.zip", {"notes.txt": b"none"})
    archive = pack(tmp_path / "in" / "old" / "lacY.tar.gz", {"a/b/c.pdb": TRYPSIN})
    warehouse.ingest_structures(tmp_path / "in")
    warehouse.ingest_structures(archive / "a")
    warehouse.ingest_structures(archive / "a" / "b" / "c.pdb")
    assert ids(warehouse) == ["b/c", "c", "lacZ/ranked_0", "old/lacY/a/b/c"]
    with pytest.raises(BatchError, match="no such file or folder in the archive"):
        warehouse.ingest_structures(archive / "d.pdb")


def test_scan_reads_every_member(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path)
    files = {"a.cif": builders.mmcif("1kyo_W"), "b.pdb": TRYPSIN}
    archive = pack(tmp_path / "two.zip", files, zipfile.ZIP_STORED)
    rows = warehouse.scan(archive, superposed=tmp_path / "views")
    assert rows.select("structure_id", "residues").rows() == [
        ("b", "HIS 57 A, ASP 102 A, SER 195 A")
    ]
    assert (tmp_path / "views" / "m1_b_site.cif").exists()


def test_other_readers_take_archives(warehouse, tmp_path):
    warehouse.ingest_structures(builders.TRYPSIN)
    sites = builders.SITE_HEADER + "1a0j_A,s,F,A,57,HIS,true\n"
    archive = pack(tmp_path / "all.tar.gz", {"p.fasta": b">p\nMKV\n"})
    warehouse.ingest_proteins(archive)
    warehouse.ingest_sites(pack(tmp_path / "sites.zip", {"s.csv": sites.encode()}))
    parquet = io.BytesIO()
    warehouse.sql("select 'p' as accession, 7 as score").write_parquet(parquet)
    warehouse.ingest_annotations(pack(tmp_path / "n.tar", {"n.pq": parquet.getvalue()}), name="n")
    assert warehouse.sql("select sequence, score from proteins, n").rows() == [("MKV", 7)]
    assert warehouse.sql("select residue_number from sites").item() == 57


def test_workers_read_a_compressed_tar(tmp_path, monkeypatch):
    monkeypatch.setattr(structures, "TASK_BYTES", 2 * len(TRYPSIN))
    archive = pack(tmp_path / "m.tar.gz", {f"m{9 - n}.pdb": TRYPSIN for n in range(10)})
    (warehouse := Warehouse(tmp_path / "store", jobs=2)).ingest_structures(archive)
    assert warehouse.sql("select atom_count from structures").to_series().to_list() == [1660] * 10


@pytest.mark.parametrize("streams", [1, 7])
def test_any_order_of_reading_costs_the_same_for_each_member(tmp_path, monkeypatch, streams):
    monkeypatch.setattr(access, "BLOCK_BYTES", 4096)
    inflate, blocks = access.Gzipped._inflate, []
    monkeypatch.setattr(access.Gzipped, "_inflate", lambda *a: blocks.append(a) or inflate(*a))
    rng = random.Random(0)
    files = {f"{rng.random()}.pdb": rng.randbytes(500) * rng.randint(1, 6) for _ in range(500)}
    tar = pack(tmp_path / "m.tar", files).read_bytes()
    step = -(-len(tar) // streams)
    joined = b"".join(gzip.compress(tar[at : at + step]) for at in range(0, len(tar), step))
    (archive := tmp_path / "m.tar.gz").write_bytes(joined + bytes(100))
    sources, _ = find_files([archive], [".pdb"])
    assert {source.name: read_bytes(source.path) for source in sources} == files
    assert len(blocks) < 3 * len(files)


def test_joined_tars_links_and_names_that_lead_outside(warehouse, tmp_path):
    first = pack(tmp_path / "1.tar", {"../a.pdb": TRYPSIN, "d/link.pdb": "../a.pdb"})
    second = pack(tmp_path / "2.tar", {"/e\\b.pdb": TRYPSIN})
    (joined := tmp_path / "both.tar").write_bytes(first.read_bytes() + second.read_bytes())
    warehouse.ingest_structures(joined)
    assert ids(warehouse) == ["a", "d/link", "e/b"]


def test_a_changed_archive_is_listed_again(tmp_path):
    for content in (b"one", b"another"):
        with open_binary(pack(tmp_path / "m.zip", {"a.txt": content}) / "a.txt") as stream:
            assert stream.read() == content


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_archive_is_refused(warehouse, tmp_path, ending, kept):
    content = (path := pack(tmp_path / f"m{ending}", FILES)).read_bytes()
    path.write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(BatchError, match=f"{path}: truncated"):
        warehouse.ingest_structures(path)


def test_a_tar_cut_between_members_is_refused(warehouse, tmp_path):
    path = pack(tmp_path / "m.tar", {"a.pdb": b"x", "b.pdb": b"y"})
    path.write_bytes(path.read_bytes()[:1024])
    with pytest.raises(BatchError, match="truncated"):
        warehouse.ingest_structures(path)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([("b.pdb", b"")], "b.pdb: the file is empty"),
        ([("b.pdb.gz", TRYPSIN)], "b.pdb.gz: not valid gzip"),
        ([("b.pdb", TRYPSIN), ("b.pdb", b"x")], "b.pdb: the archive holds two files"),
        ([("b.pdb", "gone.pdb")], "b.pdb: a link to no file"),
        ([("b.zip", b"x")], "b.zip: an archive in an archive"),
        ([("b.bcif.gz", b"x"), ("a.bcif", b"x")], "b.bcif.gz is BinaryCIF"),
    ],
)
def test_a_bad_member_is_named_and_the_others_are_stored(warehouse, tmp_path, bad, cause):
    with pytest.raises(BatchError, match=cause) as raised:
        warehouse.ingest_structures(pack(tmp_path / "m.tar", [("a.pdb", TRYPSIN), *bad]))
    assert len(raised.value.failures) == 1
    assert ids(warehouse) == ["a"]


def test_a_damaged_zip_member(warehouse, tmp_path):
    path = pack(tmp_path / "m.zip", {"a.pdb": TRYPSIN}, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"HIS", b"ALA"))
    with pytest.raises(BatchError, match=r"a\.pdb: the archive is damaged"):
        warehouse.ingest_structures(path)


@pytest.mark.parametrize(
    ("module", "limit", "ending"),
    [
        (members, "MAX_MEMBERS", ".zip"),
        (access, "MAX_GZIP_BYTES", ".tar.gz"),
        (access, "MAX_REPACKED_BYTES", ".tar.xz"),
    ],
)
def test_limits(warehouse, tmp_path, monkeypatch, module, limit, ending):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(BatchError, match="than the limit of"):
        warehouse.ingest_structures(pack(tmp_path / f"m{ending}", FILES))


@pytest.mark.parametrize(
    ("name", "format_name"), [("m.bcif", "BinaryCIF"), ("m.mmtf.gz", "MMTF"), ("m.gro", "GROMACS")]
)
def test_a_format_that_is_not_read_is_named(warehouse, tmp_path, name, format_name):
    (path := tmp_path / "in" / name).parent.mkdir()
    path.write_bytes(gzip.compress(b"\x83\xa7encoder"))
    for given in (path, path.parent):
        with pytest.raises(BatchError, match=f"{format_name}.*a format that is not read"):
            warehouse.ingest_structures(given)


def test_an_archive_under_another_name_is_not_half_read(warehouse, tmp_path):
    path = pack(tmp_path / "m.zip", FILES, zipfile.ZIP_STORED).rename(tmp_path / "m.pdb")
    with pytest.raises(BatchError, match="it is binary"):
        warehouse.ingest_structures(path)


def test_a_jess_file_in_an_archive_can_be_searched_with(demo, tmp_path):
    with zipfile.ZipFile(tmp_path / "motifs.zip", "w") as archive:
        archive.writestr("serine/triad.jess", demo.template("1a0j_A: 57, 102, 195"))
    best = demo.search(tmp_path / "motifs.zip" / "serine" / "triad.jess", rank_by="rmsd").row(0)
    assert best[1:3] == ("1a0j_A", "HIS 57 A, ASP 102 A, SER 195 A")
