"""Sequence homology: pairwise alignment, search and clustering."""

from warehouse.compute.homology.alignment import Alignment, align
from warehouse.compute.homology.clustering import cluster
from warehouse.compute.homology.search import Homologues, find_homologues

__all__ = ["Alignment", "Homologues", "align", "cluster", "find_homologues"]
