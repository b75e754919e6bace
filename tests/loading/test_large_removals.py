"""A file that takes the place of a table must not empty it unasked."""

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


def test_a_bare_export_does_not_erase_the_features_of_a_fuller_one(warehouse, tmp_path):
    rows = [f"P{number:05d}\tMKV" for number in range(20)]
    (tmp_path / "full.tsv").write_text(
        "Entry\tSequence\tActive site\n" + "".join(f"{row}\tACT_SITE 2\n" for row in rows)
    )
    (tmp_path / "bare.tsv").write_text("Entry\tSequence\n" + "".join(f"{row}\n" for row in rows))
    warehouse.ingest_proteins(tmp_path / "full.tsv")
    with pytest.raises(BatchError, match=r"bare\.tsv: it would remove 20 of the 20 rows"):
        warehouse.ingest_proteins(tmp_path / "bare.tsv")
    assert len(warehouse.sql("from protein_features")) == 20
    assert warehouse.ingest_proteins(tmp_path / "bare.tsv", replace=True).changed == 20
    assert warehouse.sql("from protein_features").is_empty()
