"""Remake the shipped list of EC numbers: `python -m data.make_ec_numbers WORK_FOLDER`."""

import argparse
import gzip
from pathlib import Path

from warehouse.ingest.formats.enzyme.class_names import class_names
from warehouse.ingest.formats.enzyme.nomenclature import shipped_path

from . import _packages
from .make_sample import as_tsv


def _rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text().splitlines()]


def _order(ec: str) -> list[tuple[bool, int]]:
    return [(part.startswith("n"), int(part.strip("n-") or 0)) for part in ec.split(".")]


def make_list(ncbi: Path) -> str:
    """NCBI's lists in the folder `ncbi`, with the later changes of ec_changes.tsv."""
    names = dict(_rows(ncbi / "ecnum_specific.txt"))
    # NCBI repeats each class with n in place of the dashes.
    names |= {ec: name for ec, name in _rows(ncbi / "ecnum_ambiguous.txt") if "n" not in ec}
    gone = {ec: new for ec, *new in _rows(ncbi / "ecnum_deleted.txt")}
    gone |= {ec: new for ec, *new in _rows(ncbi / "ecnum_replaced.txt")}
    for ec, name, formerly in _rows(Path(__file__).with_name("ec_changes.tsv"))[1:]:
        names[ec] = name or names[ec]
        for old in formerly.split():
            gone.setdefault(old, []).append(ec)
    names |= class_names({ec: name for ec, name in names.items() if ec.endswith("-")})
    rows = [
        (ec, "", " ".join(dict.fromkeys(gone[ec]))) if ec in gone else (ec, names[ec], "")
        for ec in sorted(names | gone, key=_order)
    ]
    return as_tsv(("ec", "name", "replaced_by"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="folder for the package; its files are reused")
    work = parser.parse_args().work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    text = make_list(_packages.unpack_debian(work, _packages.EC_LISTS) / "ncbi/data")
    shipped_path().write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"Wrote {len(text.splitlines()) - 1:,} numbers and classes to {shipped_path()}")


if __name__ == "__main__":
    main()
