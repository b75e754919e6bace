"""The tables that ingests fill."""
