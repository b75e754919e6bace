"""Which protein each chain is, and which UniProt position each residue has."""
