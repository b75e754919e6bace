"""Whatever was done to a store, `build` leaves it as a build from scratch would."""

import random

import builders
import pytest
from services import Archive

from warehouse import Warehouse

TRYPSINS = ["2fmj_A", "1npm_A", "1dsu_A", "2aip_A"]
ENTRIES = [f"{number}abc" for number in range(1, 6)]


class History:
    """Changes a store at random, and remembers only what the user has asked for in the end."""

    def __init__(self, folder, address, seed):
        self.folder, self.chance = folder, random.Random(seed)
        self.archive, self.store = Archive(folder / "pdb"), self.open(address)
        self.templates, self.unwanted, self.proteins = {}, set(), set()
        self.has_source = self.has_jess = self.has_sites = self.cuts_sites = False
        self.source, self.jess = folder / "source.pdb", folder / "motif.jess"

    def open(self, address):
        warehouse = Warehouse(address, jobs=1)
        warehouse.store.storage.write("warehouse.toml", builders.QUICK_SETTINGS.encode())
        return warehouse

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def from_scratch(self, name):
        store = self.open(self.folder / name)
        if self.has_source:
            store.ingest_structures(self.source)
        if self.has_jess:
            store.ingest_templates(self.jess)
        if self.has_sites:
            self.put_sites(store)
        if self.proteins:
            self.put_proteins(store)
        for template in self.templates:
            self.put_template(store, template)
        self.sync(store)
        if self.cuts_sites:
            store.build("site_templates")
            if unwanted := self.unwanted & self.cut(store):
                store.remove("templates", *unwanted)
        store.build()
        return store

    def put_sites(self, store):
        rows = [f"{e},s,M0173,A,{n},{name},true\n" for e in ENTRIES for n, name in builders.TRIAD]
        store.ingest_sites(self.write("sites.csv", builders.SITE_HEADER + "".join(rows)))

    def put_proteins(self, store):
        store.ingest_proteins(self.write("p.tsv", builders.protein_table(sorted(self.proteins))))

    def put_template(self, store, name):
        family, residues, tolerance = self.templates[name]
        rows = "".join(f"{name},{family},source,A,{number},,\n" for number in residues)
        path = self.write("t.csv", builders.TEMPLATE_HEADER + rows)
        store.ingest_templates(path, tolerance=tolerance, max_rmsd=4)

    def sync(self, store):
        if self.archive.holdings:
            store.sync(mirror=self.archive.root, scope="archive")

    def cut(self, store):
        return set(store.sql("select template_id from templates where origin = 'sites'")[:, 0])

    def do_release(self):
        for name in self.chance.sample(ENTRIES, 2):
            content = self.chance.choice([*TRYPSINS, "5mdh_A"])
            self.archive.release(name, builders.mmcif(content, str(self.archive.time)))
        self.sync(self.store)

    def do_withdraw(self):
        if len(self.archive.holdings) > 2:
            self.archive.withdraw(self.chance.choice(sorted(self.archive.holdings)).lower())

    def do_revise_source(self):
        path = builders.STRUCTURES / f"{self.chance.choice(TRYPSINS)}.pdb.gz"
        self.store.ingest_structures(builders.write(builders.read(path), self.source))
        self.has_source = True

    def do_template(self):
        if not self.has_source:
            self.do_revise_source()
        name, pick = self.chance.choice("tu"), self.chance.choice
        residues = pick([(57, 102, 195), (57, 195)])
        self.templates[name] = pick(["M0173", "M0173", "X"]), residues, pick([5, 6])
        self.put_template(self.store, name)

    def do_remove_template(self):
        if len(self.templates) > 1:
            self.store.remove("templates", self.templates.popitem()[0])

    def do_jess(self):
        self.jess.write_text(self.store.template(builders.TRYPSIN, residues="57, 102, 195"))
        self.store.ingest_templates(self.jess)
        self.has_jess = True

    def do_cut_sites(self):
        self.put_sites(self.store)
        self.store.build("site_templates")
        self.has_sites = self.cuts_sites = True

    def do_remove_cut_template(self):
        if cut := sorted(self.cut(self.store)):
            self.unwanted.add(name := self.chance.choice(cut))
            self.store.remove("templates", name)

    def do_proteins(self):
        self.proteins |= set(self.chance.sample(range(30), 8))
        self.put_proteins(self.store)

    def do_remove_labels(self):
        if len(self.store.sql("from oligomer_labels")):
            self.store.remove("labels", "swissprot")

    def do_build(self):
        self.store.build(*self.chance.choice([["candidates"], ["sites"], []]))

    def do_vacuum(self):
        if self.store.store.snapshot_numbers():
            self.store.vacuum(keep=1, keep_days=0, full=self.chance.random() < 0.5)


# Between them, these seeds meet a revised source, removed labels, a removed site template, and a
# store with nothing but a template.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("anywhere", "seed"),
    [("folder", 3), ("folder", 7), pytest.param("bucket", 7, marks=pytest.mark.bucket)],
    indirect=["anywhere"],
)
def test_any_history_ends_in_the_tables_of_a_build_from_scratch(tmp_path, anywhere, seed):
    history = History(tmp_path, anywhere, seed)
    actions = [name for name in vars(History) if name.startswith("do_")]
    for stage, count in enumerate((1, len(actions), 6, 6)):
        for action in history.chance.sample(actions, count):
            getattr(history, action)()
        history.sync(history.store)
        history.store.build()
        builders.assert_same_tables(history.store, history.from_scratch(f"fresh-{stage}"))
    history.store.verify()
    assert len(history.store.sql("from candidates")) > 10
