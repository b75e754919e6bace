"""Curated sites: placing them, carrying them to homologues, and cutting templates from them."""
