"""`fetch`: download from a public service, and ingest."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from warehouse.basics.errors import InputError, WarehouseError
from warehouse.basics.ids import archive_id
from warehouse.ingest.fetching.downloads import downloading, record_releases
from warehouse.ingest.fetching.entries import (
    Entry,
    EntryLoader,
    short_name,
    stored_releases,
    why_absent,
)
from warehouse.ingest.fetching.outdated import refuse_outdated
from warehouse.ingest.formats.aaindex import read_aaindex
from warehouse.ingest.formats.enzyme.releases import read_enzyme
from warehouse.ingest.formats.files import Source, is_file
from warehouse.ingest.formats.id_lists import PDB_COLUMNS, UNIPROT_COLUMNS, read_ids, split_ids
from warehouse.ingest.loading.aaindex import load_aaindex
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.enzyme import load_enzyme
from warehouse.ingest.loading.proteins import load_proteins
from warehouse.ingest.loading.sifts import load_sifts
from warehouse.ingest.loading.sites import load_sites
from warehouse.ingest.remote import alphafold, uniprot
from warehouse.ingest.remote.client import Check, Download, join
from warehouse.ingest.remote.pdb import open_archive
from warehouse.ingest.tables.sifts import CATH_DOMAINS, SIFTS_CATH, SIFTS_EC, SIFTS_UNIPROT
from warehouse.ingest.tables.sites import SITES
from warehouse.store import Snapshot, Table, Writer

Names = Sequence[str | os.PathLike[str]]

SIFTS_FILES = {
    SIFTS_UNIPROT: "pdb_chain_uniprot.csv.gz",
    SIFTS_EC: "pdb_chain_enzyme.csv.gz",
    SIFTS_CATH: "pdb_chain_cath_uniprot.csv.gz",
    CATH_DOMAINS: "cath-domain-list.txt",
}

logger = logging.getLogger(__name__)


def fetch_swissprot(
    writer: Writer, query: str | None, division: str | None, jobs: int | None
) -> Batch:
    if query is not None and (division or not query.strip()):
        raise WarehouseError("give a query or a division, or neither for all of Swiss-Prot")
    with downloading(writer) as client:
        files, release = (
            uniprot.download_query(client, query)
            if query
            else uniprot.download_bulk(client, division)
        )
        # These are whole entries, so what they lack has really been taken out.
        batch = load_proteins(writer, [file.path for file in files], replace=True, jobs=jobs)
        if not batch.failures:
            record_releases(
                writer, "swissprot", [(query or division or "all", release, files[0].url)]
            )
        return _with_addresses(batch, files)


def fetch_pdb(
    writer: Writer,
    names: Names,
    *,
    from_sites: bool,
    mirror: str | os.PathLike[str] | None,
    replace: bool,
    jobs: int | None,
) -> Batch:
    batch = Batch("structures")
    wanted = set()
    for name in _read_names(names, PDB_COLUMNS):
        structure_id = archive_id(name)
        if structure_id and structure_id.startswith("pdb_"):
            wanted.add(structure_id)
        else:
            batch.failures.append(InputError(name, "not a PDB id, nor a file that lists some"))
    if from_sites:
        named = _entries_with_sites(writer.snapshot)
        wanted |= named if replace else named - stored_releases(writer.snapshot, "file").keys()
    return fetch_entries(writer, batch, wanted, jobs=jobs, mirror=mirror, replace=replace)


def fetch_entries(
    writer: Writer,
    batch: Batch,
    wanted: set[str],
    *,
    jobs: int | None,
    mirror: str | os.PathLike[str] | None = None,
    replace: bool = False,
    may_be_withdrawn: bool = False,
) -> Batch:
    """Store those of the `wanted` PDB entries that are new or revised."""
    if not wanted:
        return batch
    with downloading(writer) as client:
        archive = open_archive(client, mirror)
        holdings = archive.holdings()
        stored = {} if replace else stored_releases(writer.snapshot, "pdb")
        absent = sorted(wanted - holdings.keys())
        removed = archive.removed() if absent else {}
        for name in absent:
            if may_be_withdrawn and name in removed:
                logger.info("%s is left out: %s", short_name(name), why_absent(removed[name]))
            else:
                batch.failures.append(InputError(short_name(name), why_absent(removed.get(name))))
        changed = {n: holdings[n] for n in wanted & holdings.keys() if stored.get(n) != holdings[n]}
        if not replace:
            refuse_outdated(writer.snapshot, archive, changed, jobs)
        batch.unchanged = len(wanted) - len(absent) - len(changed)
        EntryLoader(writer, client, batch, replace, jobs).load_pdb(archive, changed)
    return batch


def _entries_with_sites(snapshot: Snapshot) -> set[str]:
    ids = snapshot.read(SITES, ["structure_id"])["structure_id"].unique().to_pylist()
    if named := {name for name in ids if name.startswith("pdb_") and archive_id(name)}:
        return named
    raise WarehouseError("no stored site names a PDB entry; run `warehouse fetch mcsa` first")


def fetch_alphafold(writer: Writer, names: Names, *, replace: bool, jobs: int | None) -> Batch:
    batch = Batch("structures")
    wanted = set()
    for name in dict.fromkeys(map(str.upper, _read_names(names, UNIPROT_COLUMNS))):
        if accession := alphafold.accession_of(name):
            wanted.add(accession)
        else:
            batch.failures.append(InputError(name, "not a UniProt accession, nor an AlphaFold id"))
    with downloading(writer) as client:

        def download(accession: str) -> list[Entry]:
            return [
                Entry(structure_id, Source(file.path, file.path.name, file.url), version)
                for structure_id, file, version in alphafold.download_models(client, accession)
            ]

        loader = EntryLoader(writer, client, batch, replace, jobs)
        loader.load("alphafold", sorted(wanted), download)
    return batch


def fetch_mcsa(writer: Writer, *, homologues: bool, replace: bool) -> Batch:
    path = "api/homologues_residues.json" if homologues else "api/residues/?format=json"
    name = "homologues.json" if homologues else "residues.json"
    urls = {name: join(writer.settings.sources.mcsa, path)}
    return _fetch_files(
        writer, "mcsa", urls, partial(load_sites, replace=replace), Download.read_json
    )


def fetch_sifts(
    writer: Writer, tables: Iterable[Table] = tuple(SIFTS_FILES), *, replace: bool = False
) -> Batch:
    sources, urls = writer.settings.sources, {}
    for table in tables:
        name = SIFTS_FILES[table]
        urls[name] = join(sources.cath if table is CATH_DOMAINS else sources.sifts, name)
    return _fetch_files(writer, "sifts", urls, partial(load_sifts, replace=replace))


def fetch_aaindex(writer: Writer) -> Batch:
    urls = {"aaindex1": writer.settings.sources.aaindex}
    return _fetch_files(writer, "aaindex", urls, load_aaindex, lambda file: read_aaindex(file.path))


def fetch_enzyme(writer: Writer) -> Batch:
    base = writer.settings.sources.enzyme
    urls = {name: join(base, name) for name in ("enzyme.dat", "enzclass.txt")}
    return _fetch_files(writer, "enzyme", urls, load_enzyme, lambda file: read_enzyme(file.path))


def _fetch_files(
    writer: Writer,
    source: str,
    urls: dict[str, str],
    load: Callable[[Writer, list[Path]], Batch],
    check: Check | None = None,
) -> Batch:
    """Nothing is ingested unless all of the files arrive."""
    with downloading(writer) as client:
        files = [client.download(url, name, check) for name, url in urls.items()]
        batch = load(writer, [file.path for file in files])
        failed = batch.failed_paths
        stored = [
            (file.path.name, file.release, file.url)
            for file in files
            if str(file.path) not in failed
        ]
        record_releases(writer, source, stored)
        return _with_addresses(batch, files)


def _with_addresses(batch: Batch, files: Sequence[Download]) -> Batch:
    """`batch`, naming these files by where they came from."""
    urls = {str(file.path): file.url for file in files}
    batch.sources = [source._replace(url=urls.get(str(source.path))) for source in batch.sources]
    named = Batch(batch.kind)
    named.absorb(batch)
    return named


def _read_names(names: Names, columns: Sequence[str]) -> list[str]:
    """The ids among `names`, and in those that are files. Spaces, commas or line ends part them."""
    words: list[str] = []
    for name in names:
        words += (
            read_ids(Path(name).expanduser(), columns) if is_file(name) else split_ids(str(name))
        )
    return words
