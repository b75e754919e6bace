import pytest

from warehouse import Warehouse, WarehouseError


def test_no_jobs_is_an_error_for_the_user(demo, tmp_path):
    (tmp_path / "one.fasta").write_text(">one\n" + "MKVLAAGIDE" * 10)
    with pytest.raises(WarehouseError, match="jobs must be at least 1"):
        Warehouse(demo.store.root, jobs=0).predict(tmp_path / "one.fasta")
