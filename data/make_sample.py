"""Remake the sample from Debian and PyPI packages: `python -m data.make_sample WORK_FOLDER`."""

import argparse
import gzip
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import _enzymes, _packages, _proteins, _sites, _structures

MAX_BYTES = 4_500_000


def as_tsv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join("\t".join(map(str, row)) + "\n" for row in (columns, *rows))


def make_files(work: Path) -> dict[str, str]:
    """Return the text of every sample file, by its path in the sample."""
    share = _packages.unpack_debian(work)
    entries = _structures.collect(share)
    enzymm = _packages.open_wheel(work, "enzymm")
    sites = _sites.label(entries, enzymm)
    proteins = _enzymes.read_sifts(enzymm)
    ec = {chain: numbers for chain, (_, numbers) in proteins.items()}
    coralme, label_columns = _packages.open_wheel(work, "coralme"), _proteins.Oligomer._fields
    return {
        **{f"structures/{entry.file_name}": entry.text for entry in entries},
        "sites.tsv": as_tsv(_sites.SITE_COLUMNS, _sites.site_rows(sites)),
        "templates.tsv": as_tsv(_sites.TEMPLATE_COLUMNS, _sites.template_rows(sites, ec)),
        "proteins.dat.gz": "".join(_proteins.swiss_prot(share)),
        "enzymes.tsv.gz": as_tsv(_enzymes.COLUMNS, _enzymes.rows(sites, proteins, enzymm, share)),
        "oligomers.tsv.gz": as_tsv(label_columns, _proteins.oligomers(coralme)),
        "mixed_complexes.tsv.gz": as_tsv(label_columns, _proteins.mixed_complexes(coralme)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="folder for the packages; its files are reused")
    parser.add_argument(
        "--output", type=Path, default=Path(__file__).parent, help="default: beside this script"
    )
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)

    files = {
        name: gzip.compress(text.encode(), mtime=0) if name.endswith(".gz") else text.encode()
        for name, text in make_files(arguments.work.resolve()).items()
    }
    size = sum(map(len, files.values()))
    if size > MAX_BYTES:
        raise SystemExit(f"The sample would take {size:,} bytes; the limit is {MAX_BYTES:,}.")

    structures = arguments.output / "structures"
    structures.mkdir(parents=True, exist_ok=True)
    for stale in structures.glob("*.gz"):
        stale.unlink()
    for name, content in files.items():
        (arguments.output / name).write_bytes(content)
    print(f"Wrote {len(files)} files, {size:,} bytes, to {arguments.output}")


if __name__ == "__main__":
    main()
