"""A file that takes the place of a table must not empty it unasked."""

import json

import pytest

from warehouse import BatchError

SIFTS = ["PDB,CHAIN,ACCESSION,EC_NUMBER", *(f"1a{n:02},A,P00001,1.1.1.1" for n in range(100))]
KINDS = {
    "sifts": (SIFTS, [], "sifts_ec"),
    "annotations": (SIFTS, ["--name", "mine"], "mine"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_an_excerpt_needs_replace(kind, run, warehouse, tmp_path):
    lines, options, table = KINDS[kind]

    def ingest(count, *more):
        (path := tmp_path / "rows.csv").write_text("\n".join(lines[: count + 1]) + "\n")
        result = run("ingest", kind, path, *options, *more)
        return result.exit_code, len(warehouse.sql(f"from {table}")), result.stderr

    assert ingest(100)[:2] == (0, 100)
    status, rows, messages = ingest(3)
    assert (status, rows) == (1, 100)
    assert f"rows.csv: it would remove 97 of the 100 rows of {table}" in messages
    assert f"`ingest {kind} --replace`" in messages
    status, rows, messages = ingest(95)
    assert (status, rows) == (0, 95) and "95 unchanged, 5 removed" in messages
    status, rows, messages = ingest(3, "--replace")
    assert (status, rows) == (0, 3) and "3 unchanged, 92 removed" in messages


def test_a_table_of_other_ids_is_no_revision(warehouse, tmp_path):
    def ingest(first, **options):
        rows = "".join(f"P{number:05d},{first}\n" for number in range(first, first + 50))
        (tmp_path / "t.csv").write_text("accession,value\n" + rows)
        return str(warehouse.ingest_annotations(tmp_path / "t.csv", name="t", **options))

    ingest(0)
    assert ingest(2) == "annotations: 2 added, 48 changed, 0 unchanged, 2 removed"
    with pytest.raises(BatchError, match="remove 50 of the 50 rows of t"):
        ingest(100)
    assert ingest(100, replace=True).endswith("50 removed")


def test_sites_cut_down_to_one_residue(warehouse, tmp_path, sample):
    warehouse.ingest_sites(sample / "sites.tsv")
    whole = warehouse.sql("from sites")
    whole.unique(["structure_id", "site_id"]).write_csv(tmp_path / "excerpt.csv")
    with pytest.raises(
        BatchError, match=r"excerpt\.csv: .* rows of sites.*`ingest sites --replace`"
    ):
        warehouse.ingest_sites(tmp_path / "excerpt.csv")
    assert len(warehouse.sql("from sites")) == len(whole)
    warehouse.ingest_sites(tmp_path / "excerpt.csv", replace=True)
    assert len(warehouse.sql("from sites")) == whole.n_unique(["structure_id", "site_id"])


@pytest.mark.parametrize(
    ("column", "value", "lost"),
    [("Active site", "ACT_SITE 2", "protein_features"), ("EC number", "1.1.1.1", "for ec")],
)
def test_bare_pages_do_not_erase_a_fuller_export(warehouse, tmp_path, column, value, lost):
    rows = [f"P{number:05d}\tMKV" for number in range(20)]
    full = f"Entry\tSequence\t{column}\n" + "".join(f"{row}\t{value}\n" for row in rows)
    (tmp_path / "full.tsv").write_text(full)
    (pages := tmp_path / "pages").mkdir()
    for number, row in enumerate(rows):
        (pages / f"{number}.tsv").write_text(f"Entry\tSequence\n{row}\n")
    warehouse.ingest_proteins(tmp_path / "full.tsv")
    with pytest.raises(BatchError, match=f"remove 20 of the 20 rows of .*{lost}"):
        warehouse.ingest_proteins(pages)
    assert warehouse.ingest_proteins(tmp_path / "full.tsv").unchanged == 20
    assert warehouse.ingest_proteins(pages, replace=True).changed == 20


def test_json_with_few_fields_does_not_erase_whole_entries(warehouse, tmp_path, sample):
    warehouse.ingest_proteins(sample / "proteins.dat.gz")
    before = warehouse.sql("from proteins")
    entries = [
        {"primaryAccession": accession, "sequence": {"value": sequence}}
        for accession, sequence in before.select("accession", "sequence").rows()
    ]
    (tmp_path / "bare.json").write_text(json.dumps({"results": entries}))
    with pytest.raises(BatchError, match=r"bare\.json: it would remove"):
        warehouse.ingest_proteins(tmp_path / "bare.json")
    assert warehouse.sql("from proteins").equals(before)
