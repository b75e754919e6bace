"""Public and users' data on its way into the store."""
