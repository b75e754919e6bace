import polars as pl
import pytest


@pytest.fixture(scope="session")
def curated(sample):
    """The sample's reference, by accession."""
    rows = pl.read_csv(sample / "enzymes.tsv.gz", separator="\t", quote_char=None)
    return rows.rows_by_key("Entry", named=True, unique=True, include_key=True)


@pytest.fixture
def fasta(tmp_path):
    def write(name="queries.fasta", **sequences):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text("".join(f">{key}\n{letters}\n" for key, letters in sequences.items()))
        return path

    return write


@pytest.fixture
def ingest_reference(warehouse, tmp_path):
    def ingest(*rows):
        pl.DataFrame(list(rows)).write_csv(path := tmp_path / "reference.tsv", separator="\t")
        warehouse.ingest_proteins(path, replace=True)

    return ingest
