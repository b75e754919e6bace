"""Downloading, one module per service. Nothing else in the package touches the network."""
