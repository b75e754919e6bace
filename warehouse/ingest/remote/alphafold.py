"""Models from AlphaFold DB."""

import re
from urllib.parse import urljoin, urlsplit

from warehouse.basics.errors import InputError
from warehouse.basics.ids import UNIPROT_ACCESSION, archive_id
from warehouse.ingest.formats.files import open_binary
from warehouse.ingest.remote.client import Client, Download, DownloadError, NotFoundError, join

_NAME = re.compile(
    rf"(?:AF-)?({UNIPROT_ACCESSION})(?:-F\d+.*)?|(AF-\d{{16}})(?:-(?:MODEL_)?V\d.*)?"
)


def accession_of(name: str) -> str | None:
    """What AlphaFold DB lists `name` under: a UniProt accession, or a complex's own id."""
    match = _NAME.fullmatch(name.upper())
    return match[1] or match[2] if match else None


def download_models(client: Client, accession: str) -> list[tuple[str, Download, str]]:
    """The structure id, file and version of each model of a UniProt accession, or of a complex."""
    key = "modelEntityId" if accession.startswith("AF-") else "uniprotAccession"

    def addresses(listing: Download) -> list[str]:
        try:
            urls = [model["cifUrl"] for model in listing.read_json() if model[key] == accession]
            return list(dict.fromkeys(urls))  # a complex is listed once for each chain
        except (KeyError, TypeError) as error:
            raise ValueError("the reply is not a list of models") from error

    url = join(client.settings.alphafold_api, f"prediction/{accession}")
    try:
        found = addresses(client.download(url, "models.json", addresses))
    except NotFoundError:
        found = []
    if not found:
        raise InputError(accession, "AlphaFold DB has no model of it")
    models = []
    for address in found:
        stem = urlsplit(address).path.rpartition("/")[2].removesuffix(".cif")
        structure_id = archive_id(stem)
        if not structure_id or not structure_id.startswith("AF-"):
            raise DownloadError(address, "not the address of an AlphaFold model")
        version = stem.rpartition("_")[2]
        file = client.download(
            urljoin(url, address), f"{structure_id}.cif", _check_mmcif, version=version
        )
        models.append((structure_id, file, version))
    return models


def _check_mmcif(file: Download) -> None:
    with open_binary(file.path) as stream:
        if b"data_" not in stream.read(10_000):
            raise ValueError("the reply is not an mmCIF file")
