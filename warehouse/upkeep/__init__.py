"""Keeping a store for years: downloads, weekly releases, history, checks and cleaning."""
