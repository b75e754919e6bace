"""The local site search: every set of residues whose atoms lie as a template's do."""

from warehouse.compute.search.engine import Searcher, SearchLimitError
from warehouse.compute.search.structures import SEARCHED_COLUMNS, StructureBatch
from warehouse.compute.search.templates import TemplateSet

__all__ = ["SEARCHED_COLUMNS", "SearchLimitError", "Searcher", "StructureBatch", "TemplateSet"]
