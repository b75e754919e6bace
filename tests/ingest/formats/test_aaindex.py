import polars as pl
import pytest
from Bio.SeqUtils.ProtParamData import kd

from warehouse import BatchError, InputError
from warehouse.ingest.formats.aaindex import built_in_path, read_aaindex

SCALE = """\
H MINE000001
D My own
  scale
I    A/L     R/K     N/M     D/F     C/P     Q/S     E/T     G/W     H/Y     I/V
      1.      2.      3.      4.      NA      6.      7.      8.      9.     10.
     -11     -12     -13     -14     -15     -16     -17     -18     -19     0.0
//
"""


def test_built_in_scales():
    rows = pl.DataFrame(read_aaindex(built_in_path()))
    assert dict(rows.filter(index_id="KYTJ820101").select("amino_acid", "value").rows()) == kd
    assert rows["index_id"].n_unique() == 566
    assert rows.filter(pl.col("value").is_null())["index_id"].n_unique() == 13


def test_own_scale_is_stored_once_with_na_as_null(warehouse, tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text(SCALE * 2)
    assert warehouse.ingest_aaindex(path).added == 1
    assert warehouse.ingest_aaindex(path).unchanged == 1
    assert warehouse.store.snapshot_numbers() == [1]
    values = dict(warehouse.sql("select amino_acid, value from aaindex").rows())
    assert [values[letter] for letter in "ACLV"] == [1, None, -11, 0]
    assert warehouse.sql("select distinct description from aaindex").item() == "My own scale"


def test_one_id_with_two_scales_is_refused(warehouse, tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text(SCALE + SCALE.replace("NA", "0."))
    with pytest.raises(BatchError, match="different values at line 1 and at line 8"):
        warehouse.ingest_aaindex(path)
    assert warehouse.sql("from aaindex").is_empty()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (SCALE[:-20], "MINE000001 is truncated"),
        (SCALE[:-3] + SCALE, "closing //"),
        (SCALE.replace("NA", ""), "19 values"),
        (SCALE.replace("NA", "nan"), "neither a number nor NA"),
        (SCALE.replace("NA", "1e30"), "past the limit"),
        (SCALE.replace("A/L", "L/A"), "has no line I"),
        ("H ALTS910101\nM rows = AR, cols = AR\n 1.\n//\n", "is a matrix"),
        (">a\nMKV\n", "expected an AAindex1 record"),
    ],
)
def test_bad_files_get_their_cause(tmp_path, text, cause):
    path = tmp_path / "scales.txt"
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        read_aaindex(path)
