"""`fetch`: download from a public service, and ingest."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from warehouse.errors import InputError, WarehouseError
from warehouse.ids import archive_id, to_pdb_id
from warehouse.ingest.aaindex import read_aaindex
from warehouse.ingest.files import Source, is_path, read_text
from warehouse.loading.aaindex import load_aaindex
from warehouse.loading.batch import Batch
from warehouse.loading.proteins import load_proteins
from warehouse.loading.sifts import load_sifts
from warehouse.loading.sites import load_sites
from warehouse.remote import alphafold, uniprot
from warehouse.remote.client import Check, Download, join
from warehouse.store import Writer
from warehouse.store.tables.sites import SITES
from warehouse.upkeep.downloads import (
    ENTRIES_PER_COMMIT,
    downloading,
    open_archive,
    record_releases,
    refuse_older,
    store_downloaded,
    store_entries,
    stored_releases,
    with_addresses,
)

Names = Sequence[str | os.PathLike[str]]

SIFTS_FILES = (
    "pdb_chain_uniprot.csv.gz",
    "pdb_chain_enzyme.csv.gz",
    "pdb_chain_cath_uniprot.csv.gz",
)
_ID = re.compile(r"(?=.*\d)[A-Za-z0-9][\w-]{3,}")
_COLUMN_NAMES = re.compile(r"(pdb|structure|uniprot|entry|accession)?_?(ids?|accession)?", re.I)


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
        batch = load_proteins(writer, [file.path for file in files], jobs=jobs)
        if not batch.failures:
            record_releases(
                writer, "swissprot", [(query or division or "all", release, files[0].url)]
            )
        return with_addresses(batch, files)


def fetch_pdb(
    writer: Writer,
    names: Names,
    *,
    from_sites: bool,
    mirror: Path | None,
    replace: bool,
    jobs: int | None,
) -> Batch:
    batch = Batch("structures")
    wanted = set()
    for name in _read_names(names):
        structure_id = archive_id(name)
        if structure_id and structure_id.startswith("pdb_"):
            wanted.add(structure_id)
        else:
            batch.failures.append(InputError(name, "not a PDB id, nor a file that lists some"))
    if from_sites:
        named = writer.snapshot.read(SITES, ["structure_id"])["structure_id"].unique().to_pylist()
        named = {name for name in named if name.startswith("pdb_") and archive_id(name)}
        if not named:
            raise WarehouseError(
                "no stored site names a PDB entry; run `warehouse fetch mcsa` first"
            )
        wanted |= named if replace else named - stored_releases(writer.snapshot, "file").keys()
    if not wanted:
        return batch
    with downloading(writer) as client:
        archive = open_archive(client, mirror)
        holdings, stored = archive.holdings(), stored_releases(writer.snapshot, "pdb")
        if replace:
            stored = {}
        refuse_older(holdings, {name: stored.get(name) for name in wanted})
        absent = sorted(wanted - holdings.keys())
        removed = archive.removed() if absent else {}
        batch.failures += [
            InputError(to_pdb_id(n) or n, why_absent(removed.get(n))) for n in absent
        ]
        changed = {n: holdings[n] for n in wanted & holdings.keys() if stored.get(n) != holdings[n]}
        batch.unchanged = len(wanted) - len(absent) - len(changed)
        store_entries(writer, batch, client, archive, changed, replace=replace, jobs=jobs)
    return batch


def why_absent(successors: list[str] | None) -> str:
    if successors is None:
        return "the archive has no such entry"
    return (
        "withdrawn from the archive"
        + f", and superseded by {', '.join(successors).lower()}" * bool(successors)
    )


def fetch_alphafold(writer: Writer, names: Names, *, replace: bool, jobs: int | None) -> Batch:
    batch = Batch("structures")
    accessions = list(dict.fromkeys(name.upper() for name in _read_names(names)))
    with downloading(writer) as client:
        for start in range(0, len(accessions), ENTRIES_PER_COMMIT):
            part = accessions[start : start + ENTRIES_PER_COMMIT]
            found = client.each(
                lambda name: alphafold.download_models(client, name), part, batch.failures
            )
            entries = [
                (structure_id, Source(file.path, file.path.name, file.url), version)
                for models in found
                for structure_id, file, version in models
            ]
            store_downloaded(writer, batch, "alphafold", entries, replace=replace, jobs=jobs)
    return batch


def fetch_mcsa(writer: Writer, *, homologues: bool) -> Batch:
    path = "api/homologues_residues.json" if homologues else "api/residues/?format=json"
    name = "homologues.json" if homologues else "residues.json"
    urls = {name: join(writer.settings.sources.mcsa, path)}
    return _fetch_files(writer, "mcsa", urls, load_sites, Download.read_json)


def fetch_sifts(writer: Writer, names: Sequence[str] = SIFTS_FILES) -> Batch:
    urls = {name: join(writer.settings.sources.sifts, name) for name in names}
    return _fetch_files(writer, "sifts", urls, load_sifts)


def fetch_aaindex(writer: Writer) -> Batch:
    urls = {"aaindex1": writer.settings.sources.aaindex}
    return _fetch_files(writer, "aaindex", urls, load_aaindex, lambda file: read_aaindex(file.path))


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
        failed = {failure.path for failure in batch.failures}
        stored = [
            (file.path.name, file.release, file.url)
            for file in files
            if str(file.path) not in failed
        ]
        record_releases(writer, source, stored)
        return with_addresses(batch, files)


def _read_names(names: Names) -> list[str]:
    """The ids among `names`, and in those that are files. Spaces, commas or line ends part them."""
    words = []
    for name in names:
        is_file = is_path(name) and Path(name).expanduser().is_file()
        text = re.sub("#.*", "", read_text(Path(name).expanduser())) if is_file else str(name)
        found = re.findall(r"""[^\s,;"']+""", text)
        if is_file and sum(map(bool, map(_ID.fullmatch, found))) < len(found) / 2 - 1:
            raise InputError(
                name, "not a list of ids; to load a structure, use `ingest structures`"
            )
        words += found[1:] if is_file and found and _COLUMN_NAMES.fullmatch(found[0]) else found
    return words
