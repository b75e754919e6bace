"""The sample that ships in the package."""

from importlib import resources
from pathlib import Path

from warehouse.basics.errors import StoreError
from warehouse.basics.outputs import writing_to
from warehouse.store import Store


def sample_for(store: Store) -> Path:
    """The sample's folder, if the store is empty or the demo's own."""
    marker = store.root / "made-by-demo"
    if store.snapshot().tables and not marker.exists():
        raise StoreError(
            f"{store.root} holds your own data, which the sample would mix with; "
            "give the demo a store of its own: warehouse --store warehouse-demo demo"
        )
    with writing_to(store.root):
        store.root.mkdir(parents=True, exist_ok=True)
        marker.touch()
    return Path(str(resources.files("warehouse.sample")))
