"""Tables of proteins, amino-acid scales and oligomer labels."""
