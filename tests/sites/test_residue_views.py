import assemblies
import builders
import numpy as np


def test_views_of_a_confident_site_tell_its_symmetry_copy(warehouse, tmp_path):
    dimer = assemblies.with_copies(builders.read(), "C2")
    serine = next(residue for residue in dimer[0][0] if residue.seqid.num == 195)
    builders.move(serine, assemblies.rotations("C2")[1], np.zeros(3))
    warehouse.ingest_structures(builders.write(dimer, tmp_path / "dimer.cif"))
    template = warehouse.template("dimer: HIS 57 A, ASP 102 A, SER 195 A-2, GLY 43 A, SER 214 A")
    (tmp_path / "t.jess").write_text(template)
    warehouse.ingest_templates(tmp_path / "t.jess")
    warehouse.build("candidates")
    query = """
        select chain, symmetry_copy, chain_label(chain, symmetry_copy)
        from confident_site_residues order by template_residue limit 2 offset 1
    """
    assert warehouse.sql(query).rows() == [("A", 1, "A"), ("A", 2, "A-2")]
    assert "symmetry_copy" in warehouse.sql("from site_features").columns
    assert warehouse.sql("select chain, len(uniprot_positions) from confident_sites").rows() == [
        ("A", 5)
    ]
