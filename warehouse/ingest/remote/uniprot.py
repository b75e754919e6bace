"""Swiss-Prot, from UniProt's REST API or its bulk files."""

import hashlib
import shutil
from urllib.parse import urlencode, urljoin
from xml.etree import ElementTree

from requests.utils import parse_header_links

from warehouse.basics.errors import WarehouseError
from warehouse.basics.progress import track
from warehouse.ingest.formats.files import open_binary
from warehouse.ingest.remote.client import Client, Download, DownloadError, join

PAGE_SIZE = 500
DIVISIONS = (
    "archaea",
    "bacteria",
    "fungi",
    "human",
    "invertebrates",
    "mammals",
    "plants",
    "rodents",
    "vertebrates",
    "viruses",
)


class _ReleaseChangedError(DownloadError):
    pass


def download_query(client: Client, query: str) -> tuple[list[Download], str]:
    """The pages of reviewed entries that match `query`, and their release."""
    parameters = {"query": f"({query}) AND reviewed:true", "format": "txt", "size": PAGE_SIZE}
    url = join(
        client.settings.uniprot_api, f"uniprotkb/search?{urlencode(parameters)}&compressed=true"
    )
    try:
        return _download_pages(client, url)
    except _ReleaseChangedError:
        return _download_pages(client, url)


def _download_pages(client: Client, url: str) -> tuple[list[Download], str]:
    first = client.download(url, "page.dat.gz", _count_entries)
    release = first.headers.get("x-uniprot-release", "")
    total = first.headers.get("x-total-results", "")
    if not release or not total.isdigit():
        raise DownloadError(first.url, "the reply does not say its release and number of results")
    if int(total) == 0:
        raise WarehouseError("no Swiss-Prot entry matches the query")
    pages, count = [first], _count_entries(first)
    # There are no more pages than entries, even if the links go round in a circle.
    for _ in track(range(int(total)), "Downloading", int(total) // max(count, 1)):
        links = parse_header_links(pages[-1].headers.get("link", ""))
        following = next((link["url"] for link in links if link.get("rel") == "next"), None)
        if following is None:
            break
        page = client.download(
            urljoin(url, following), "page.dat.gz", _count_entries, version=release
        )
        if (other := page.headers.get("x-uniprot-release")) != release:
            shutil.rmtree(page.path.parent)
            raise _ReleaseChangedError(
                first.url,
                f"the release changed from {release} to {other} between pages; try again later",
            )
        pages.append(page)
        count += _count_entries(page)
    if count != int(total):
        for page in pages:
            shutil.rmtree(page.path.parent, ignore_errors=True)
        raise DownloadError(
            first.url, f"the pages hold {count:,} entries, not the {total} promised"
        )
    return pages, release


def _count_entries(page: Download) -> int:
    with open_binary(page.path) as stream:
        text = stream.read().strip()
    if text and not (text.startswith(b"ID ") and text.endswith(b"\n//")):
        raise ValueError("the reply is not a whole page of entries")
    return text.count(b"\n//")


def download_bulk(client: Client, division: str | None) -> tuple[list[Download], str]:
    """The flat file of one division or of all, checked against the release's MD5 sum."""
    if division not in (None, *DIVISIONS):
        raise WarehouseError(f"unknown division {division}; choose from {', '.join(DIVISIONS)}")
    folder = join(client.settings.uniprot_files, "taxonomic_divisions" if division else "complete")
    name = f"uniprot_sprot_{division}.dat.gz" if division else "uniprot_sprot.dat.gz"

    def described(listing: Download) -> tuple[str, str]:
        try:
            root = ElementTree.parse(listing.path).getroot()
        except ElementTree.ParseError as error:
            raise ValueError(f"the list of files is not whole ({error})") from error
        release = root.findtext(".//{*}version")
        md5 = root.findtext(f".//{{*}}file[@name='{name}']//{{*}}hash[@type='md5']")
        if not release or not md5:
            raise ValueError(f"it gives no release, or no MD5 sum of {name}")
        return release.strip(), md5.strip().lower()

    release, md5 = described(
        client.download(join(folder, "RELEASE.metalink"), "metalink", described)
    )

    def check(download: Download) -> None:
        with download.path.open("rb") as stream:
            digest = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
        if digest.hexdigest() != md5:
            raise ValueError(f"its MD5 sum is not that of release {release}")

    return [client.download(join(folder, name), name, check, version=md5)], release
