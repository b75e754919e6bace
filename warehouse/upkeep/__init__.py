"""Keeping a store for years: weekly releases, history, checks, repair, cleaning and export."""
