"""Tables as people and their programs save them."""
