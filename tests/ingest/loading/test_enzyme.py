import pytest
from services import ENZCLASS, ENZYME_DAT

from warehouse import BatchError
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature, shipped_entries
from warehouse.ingest.tables.sequences import ENZYME_NUMBERS


@pytest.fixture
def release(tmp_path):
    folder = tmp_path / "release"
    folder.mkdir()
    (folder / "enzyme.dat").write_text(ENZYME_DAT)
    (folder / "enzclass.txt").write_text(ENZCLASS)
    return folder


@pytest.mark.parametrize(("newline", "space"), [("\n", " "), ("\r\n", "\N{NO-BREAK SPACE}")])
def test_a_release(warehouse, release, newline, space):
    for path in release.iterdir():
        path.write_text(path.read_text().replace(" ", space), "utf-8", newline=newline)
    assert warehouse.ingest_enzyme(release).added == 12
    assert warehouse.sql("from enzyme_numbers order by ec").rows() == [
        ("1.-.-.-", "Oxidoreductase", []),
        ("1.1.-.-", "Oxidoreductase acting on the CH-OH group of donors", []),
        ("1.1.1.1", "Alcohol dehydrogenase", []),
        ("1.1.1.2", None, ["1.1.1.1", "1.1.1.303", "1.1.1.n99"]),
        ("1.1.1.74", None, []),
        (
            "1.1.98.-",
            "Oxidoreductase acting on the CH-OH group of donors, with other, known, acceptors",
            [],
        ),
        ("2.1.1.n1", "tRNA (guanine-N(7))-methyltransferase of a long name", []),
        ("3.-.-.-", "Hydrolase", []),
        ("3.4.-.-", "Peptidase", []),
        ("3.4.21.-", "Serine endopeptidase", []),
        ("7.-.-.-", "Translocase", []),
        ("7.2.-.-", "Translocase of inorganic cations", []),
    ]
    assert warehouse.ingest_enzyme(release).unchanged == 12


def test_the_shipped_list_does_not_undo_a_release(warehouse, release, run):
    warehouse.ingest_enzyme(release)
    assert run("ingest", "enzyme").exit_code == 0
    nomenclature = Nomenclature(warehouse.store.snapshot().read(ENZYME_NUMBERS))
    assert nomenclature.current("1.1.1.2") == ("1.1.1.1", "1.1.1.303", "1.1.1.n99")
    query = "select replaced_by[1] from enzyme_numbers where ec = '4.99.1.1'"
    assert warehouse.sql(query).item() == "4.98.1.1"
    assert warehouse.ingest_enzyme().unchanged == len(shipped_entries())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ENZYME_DAT.removesuffix("//\n"), "line 18: 2.1.1.n1 is truncated"),
        (ENZYME_DAT + "I", "expected an ID line"),
        (ENZYME_DAT[:20], "it has no EC number"),
        ("ID   1.1.1.1\nDE   a.\nID   1.1.1.2\n", "line 1: 1.1.1.1 has no closing //"),
        ("ID   1.1.1.1\n//\n", "1.1.1.1 has no DE line"),
        ("ID   1.1.1.1\nDE   Transferred entry.\n//\n", "not to an EC number"),
        ("ID   1.1.1.9\nDE   a.\n//\nID   1.1.1.9\nDE   b.\n//\n", "different descriptions"),
        ("ID   BGAL_ECOLI   Reviewed;\n//\n", "expected an EC number.*BGAL_ECOLI"),
        (">P1\nMKV\n", "expected ENZYME's enzyme.dat or enzclass.txt"),
        (ENZCLASS.partition("7. -")[0], "truncated: it ends at 3.4.21.-"),
        ("3. -. -.-  Hydrol", "truncated: it ends at 3.-.-.-"),
        ("3. -. -.-  Hydrolases.\n3. 4. Peptidases.\n", "line 2: expected a class"),
        ("3. -. -.-  Hydrolases.\n3. -. -.-  Lyases.\n", "another name at line 1"),
        ("3. 5. 1.-  In linear amides.\n", "cannot be named without 3.5.-.-"),
    ],
)
def test_a_bad_file_is_named_and_the_others_are_stored(warehouse, release, text, cause):
    (release / "bad.txt").write_text(text)
    with pytest.raises(BatchError, match=f"bad.txt: .*{cause}"):
        warehouse.ingest_enzyme(release)
    assert len(warehouse.sql("from enzyme_numbers")) == 12
