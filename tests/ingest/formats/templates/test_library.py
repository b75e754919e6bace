import polars as pl
import pytest

from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.formats.templates.library import library_tables
from warehouse.ingest.formats.templates.site_ecs import Evidence, enzyme_name, site_ecs


@pytest.fixture(scope="module")
def library():
    pytest.importorskip("enzymm")
    templates, atoms = map(pl.DataFrame, library_tables("mcsa"))
    return templates.join(atoms, on="template_id")


def test_every_residue_has_its_place_in_the_sequence(library):
    assert library["chain_position"].null_count() == 0
    lactamase = library.filter(source_structure_id="pdb_00001nxy", residue_number=70)
    assert set(lactamase["chain_position"]) == {45}


@pytest.mark.parametrize(
    ("entry", "ec", "name"),
    [
        ("6qqf", "3.2.1.17", "Lysozyme"),  # titled "Green fluorescent protein"
        ("2j92", "3.4.22.28", "Picornain 3C"),  # of a polyprotein
        ("1q3r", "5.6.1.7", "Chaperonin ATPase"),  # once 3.6.4.9
        ("3nwr", "4.1.1.-", "Carboxy-lyase"),  # like Rubisco, but of unknown function
    ],
)
def test_a_template_is_named_for_its_site(library, entry, ec, name):
    rows = library.filter(source_structure_id=f"pdb_0000{entry}")
    assert rows.select("ec", "enzyme_name").unique().rows() == [(ec, name)]


@pytest.mark.parametrize(
    ("chain", "entry", "is_reference", "expected"),
    [
        (["2.7.7.48", "3.4.21.4", "3.4.21.1"], [], False, ["3.4.21.4"]),
        (["2.7.7.48", "3.4.21.-", "3.4.21.1"], [], False, ["3.4.21.1"]),
        (["5.1.2.2"], [], False, ["5.1.2.2"]),
        (["2.7.7.48", "3.6.4.13"], [], False, ["3.4.21.-"]),
        ([], ["2.7.7.48"], False, ["3.4.21.-"]),
        ([], ["3.4.21.1"], False, ["3.4.21.1"]),
        (["5.6.2.2"], [], True, ["3.4.21.4"]),
    ],
)
def test_the_number_that_belongs_to_a_site(chain, entry, is_reference, expected):
    assert site_ecs([Evidence("M1", ["3.4.21.4"], chain, entry, is_reference)]) == [expected]


@pytest.mark.parametrize(("other", "expected"), [("3.4.22.2", ["3.4.-.-"]), ("5.1.2.2", [])])
def test_an_unknown_site_gets_only_what_its_family_agrees_on(other, expected):
    sites = [Evidence("M1", ["3.4.21.4"], chain, [], False) for chain in ([], [other])]
    assert site_ecs(sites) == [expected, [other]]


def test_a_number_without_a_name_takes_that_of_its_class():
    assert enzyme_name(["3.2.1.9999"], Nomenclature()) == "Glycosidase"
    assert enzyme_name(["3.2.1.9999", "3.2.1.17"], Nomenclature()) == "Lysozyme"
    assert enzyme_name([], Nomenclature()) is None
