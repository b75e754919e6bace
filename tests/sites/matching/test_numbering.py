"""What residues and chains are called changes no probability."""

import builders
import gemmi
import pytest

from warehouse import InputError, Warehouse

OTHERS = [builders.STRUCTURES / f"{name}.pdb.gz" for name in ("2fmj_A", "1npm_A", "5mdh_A")]
NUMBERINGS = {
    "with a jump": lambda place: (place + 1000 * (place >= 60), " "),
    "reversed": lambda place: (500 - place, " "),
    "by insertion codes": lambda place: (place // 26, chr(ord("A") + place % 26)),
}


def renumbered(source, path, numbering):
    """Writes the structure with another chain name too. Returns its residues' new labels."""
    structure, labels = builders.read(source), {}
    chain = structure[0][0]
    chain.name = "Q"
    for place, residue in enumerate(chain):
        was, residue.seqid = str(residue.seqid), gemmi.SeqId(*numbering(place))
        labels[was] = f"{residue.name} {residue.seqid} Q"
    builders.write(structure, path)
    return labels


def probabilities(warehouse, template):
    rows = warehouse.search(str(template), tolerance=4, max_rmsd=3)
    assert len(rows) >= 3 and rows["probability"].max() > 0.5
    return sorted(rows["probability"])


@pytest.mark.parametrize("numbering", NUMBERINGS.values(), ids=NUMBERINGS)
def test_of_a_template_its_jess_file_or_the_searched_structures(warehouse, tmp_path, numbering):
    warehouse.ingest_structures(*OTHERS)
    expected = pytest.approx(
        probabilities(warehouse, f"{builders.TRYPSIN}: 57, 102, 195"), rel=1e-3
    )
    labels = renumbered(builders.TRYPSIN, source := tmp_path / "source.pdb", numbering)
    query = f"{source}: {labels['195']}, {labels['57']}, {labels['102']}"
    assert probabilities(warehouse, query) == expected
    (jess := tmp_path / "triad.jess").write_text(warehouse.template(query))
    assert probabilities(warehouse, jess) == expected

    other = Warehouse(tmp_path / "other", jobs=1)
    for index, path in enumerate(OTHERS):
        renumbered(path, tmp_path / "renumbered" / f"target_{index}.pdb", numbering)
    other.ingest_structures(tmp_path / "renumbered")
    other.ingest_templates(jess)
    assert probabilities(other, "triad") == expected


def test_a_jess_file_falls_back_on_its_numbers_until_it_gives_positions(warehouse, tmp_path):
    def best(text):
        path.write_text(text)
        warehouse.ingest_templates(path)
        warehouse.build("candidates")
        return warehouse.sql("select max(probability) from candidates").item()

    path = tmp_path / "triad.jess"
    warehouse.ingest_structures(OTHERS[0])
    text = warehouse.template(f"{builders.TRYPSIN}: 57, 102, 195").replace("A 195", "A1195")
    text = text.replace("POSITION A1195", "POSITION A 1195")
    silent = best(text.replace("REMARK POSITION", "REMARK OTHER"))
    assert best(text) > silent
    assert best(text.replace("REMARK POSITION A 57", "REMARK OTHER")) == silent
    path.write_text(text.replace("POSITION A 57 ", "POSITION A 57 x"))
    with pytest.raises(InputError, match="POSITION needs a whole number"):
        warehouse.search(str(path))


def test_a_template_follows_its_source_when_only_the_gaps_change(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path)
    warehouse.build("candidates")
    query = "select distinct chain_position from template_atoms order by all"
    first, *rest = warehouse.sql(query)[:, 0]
    structure = builders.read()
    del structure[0][0][first + 5]
    warehouse.ingest_structures(builders.write(structure, tmp_path / "1a0j_A.pdb"), replace=True)
    warehouse.build("candidates")
    assert list(warehouse.sql(query)[:, 0]) == [first, *(place - 1 for place in rest)]
