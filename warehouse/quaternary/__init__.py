"""Quaternary structure: how many subunits a sequence assembles with."""
