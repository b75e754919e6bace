"""The sample that ships in the package."""

from importlib import resources
from pathlib import Path

from warehouse.basics.errors import StoreError
from warehouse.basics.outputs import writing_to
from warehouse.store import Store

_MARKER = "made-by-demo"


def sample_for(store: Store) -> Path:
    """The sample's folder, if the store is empty or the demo's own."""
    storage = store.storage
    try:
        storage.read(_MARKER)
    except FileNotFoundError:
        if store.snapshot().tables:
            raise StoreError(
                f"{storage} holds your own data, which the sample would mix with; "
                "give the demo a store of its own: warehouse --store warehouse-demo demo"
            ) from None
    with writing_to(storage.address):
        storage.write(_MARKER, b"")
    return Path(str(resources.files("warehouse.sample")))
