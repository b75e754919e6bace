def test_the_demo_has_curated_enzymes_with_named_numbers(demo):
    query = """
        select numbers.name, substr(sequence, first_position, 1), description
        from proteins
        join protein_features using (accession)
        join enzyme_numbers as numbers on numbers.ec = proteins.ec[1]
        where accession = 'P35033'
        order by first_position
    """
    assert demo.sql(query).rows() == [
        ("Trypsin", "H", "Proton donor/acceptor"),
        ("Trypsin", "D", "Electrostatic stabiliser"),
        ("Trypsin", "S", "Nucleophile"),
    ]


def test_the_demos_templates_have_the_classes_of_their_structures(demo):
    rows = demo.sql("select distinct family, ec from templates order by all").rows()
    assert rows == [("M0173", "3.4.21.-"), ("M0527", "1.1.1.-"), ("M0584", "1.1.1.-")]
