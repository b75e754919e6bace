"""Real motifs, and their matches where no such site is to be expected."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.compute as pc

from benchmarks.common import data_folder
from warehouse import Warehouse, WarehouseError
from warehouse.ingest.formats.templates.library import library_tables
from warehouse.ingest.formats.templates.package import package_folder
from warehouse.ingest.formats.templates.template import LimitOptions
from warehouse.sites.index.directory import read_directory
from warehouse.sites.search.finding import Wanted, find
from warehouse.sites.search.motif import Motif
from warehouse.sites.search.templates import find_template
from warehouse.store.settings import SearchSettings

# So wide that a close fit is seldom lost for one wrong distance.
WIDE = LimitOptions(tolerance=5, max_rmsd=2)
SIZES = (2, 3, 3, 3, 4, 4, 4, 5, 5)

_SITES = """
    select
        structure_id,
        family,
        list(distinct format('{} {}{} {}', residue_name, residue_number, insertion_code, chain)
            || if(role = 'main_chain', ' main_chain', '')) as residues
    from sites
    where is_complete and (evidence = 'literature' or not $literature)
    group by structure_id, site_id, family
    order by structure_id, site_id
"""
_FOLDS = """
    select structure_id, list_distinct(flatten(list(superfamilies))) as superfamilies
    from chain_folds
    group by structure_id
    order by structure_id
"""


def annotated_store(work: Path) -> Warehouse:
    """All structures, with their sites, EC numbers and folds."""
    warehouse, data = Warehouse(work / "annotated", jobs=1), data_folder()
    if not warehouse.store.snapshot_numbers():
        warehouse.ingest_structures(data / "structures")
        warehouse.ingest_sites(data / "enzymes" / "sites.tsv.gz")
        tables = (data / "enzymes" / "upstream").glob("pdb_chain_*")
        warehouse.ingest_sifts(
            tables, next(Path(str(package_folder())).rglob("cath-domain-list.txt"))
        )
    warehouse.build("motif_index")
    return warehouse


def curated_sites(warehouse: Warehouse, *, literature: bool = True) -> pl.DataFrame:
    return warehouse.sql(_SITES, {"literature": literature}).with_columns(
        pl.col("residues").list.sort()
    )


class NonSites:
    """One structure for each set of CATH superfamilies, less those related to a motif's source."""

    def __init__(self, work: Path) -> None:
        self.warehouse = warehouse = annotated_store(work)
        self._snapshot = warehouse.store.snapshot()
        self._folds = {name: frozenset(own) for name, own in warehouse.sql(_FOLDS).rows()}
        self._distinct = {own: name for name, own in self._folds.items()}
        self._directory = read_directory(self._snapshot)
        query = "select distinct structure_id, residue_number from sites"
        self._catalytic = set(warehouse.sql(query).rows())

    def motifs(self, count: int, *, held_out: bool) -> Iterator[Motif]:
        """Parts of curated sites, and library templates. Odd families are the held-out ones."""
        chance, sites = random.Random(held_out), curated_sites(self.warehouse)
        library = pl.DataFrame(library_tables("mcsa")[0]).rename(
            {"source_structure_id": "structure_id"}
        )
        is_usable = pl.col("family").str.slice(1).cast(int) % 2 == held_out
        sites, library = (
            rows.filter(is_usable, pl.col("structure_id").is_in(list(self._folds))).to_dicts()
            for rows in (sites, library.filter(pl.col("residue_count") <= max(SIZES)))
        )
        while count:
            site, size = chance.choice(sites), chance.choice(SIZES)
            if len(site["residues"]) < size:
                continue
            name = f"{site['structure_id']}: {', '.join(chance.sample(site['residues'], size))}"
            name = name if count % 4 else chance.choice(library)["template_id"]
            try:
                yield Motif(find_template(self._snapshot, name, None, WIDE), SearchSettings())
            except WarehouseError:  # a residue lacks its side chain
                continue
            count -= 1

    def closest(self, motif: Motif) -> tuple[np.ndarray, int]:
        """The RMSDs of its best matches that touch no curated site, and the residues searched."""
        own = self._folds[motif.row["source_structure_id"]]
        others = [name for folds, name in self._distinct.items() if folds.isdisjoint(own)]
        directory = self._directory.filter(pc.field("structure_id").isin(others))
        found = find(self._snapshot, directory, Wanted(motif, 0, 300, True), 1)
        rmsds = [
            np.sqrt(row["umd"])
            for rows in found.rows
            for row in rows.select(["structure_id", "residues", "umd"]).to_pylist()
            if self._catalytic.isdisjoint(
                (row["structure_id"], int(number))
                for number in re.findall(r" (-?\d+)\D? ", row["residues"])
            )
        ]
        return np.sort(rmsds), pc.sum(directory["residue_count"]).as_py()
