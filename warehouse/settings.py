"""The settings in a store's `warehouse.toml`: one class per section, one field per setting."""

import difflib
import tomllib
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from warehouse.errors import InputError


def setting(default: Any, *, low: float | None = None, high: float | None = None) -> Any:
    """A setting with the range of values that it accepts."""
    return field(default=default, metadata={"low": low, "high": high})


@dataclass(frozen=True)
class SearchSettings:
    modified_residues: bool = True
    assemblies: bool = True


@dataclass(frozen=True)
class SiteSettings:
    trials: int = setting(30, low=1, high=1000)
    unknown_is_negative: bool = False
    transfer_identity: float = setting(0.3, low=0.0, high=1.0)
    tolerance: float = setting(2.0, low=0.1, high=20.0)  # of the templates cut from sites
    max_rmsd: float = setting(2.0, low=0.1, high=20.0)


@dataclass(frozen=True)
class SplitSettings:
    seed: int = 0
    identity: float = setting(0.3, low=0.2, high=1.0)


@dataclass(frozen=True)
class QuaternarySettings:
    folds: int = setting(10, low=3, high=100)
    repeats: int = setting(5, low=1, high=100)
    max_proteins: int = setting(5000, low=20, high=12_000)
    cost: float = setting(1000.0, low=0.001, high=1e6)
    kernel: str = "rbf"
    degree: int = setting(2, low=1, high=6)
    scale: str = ""
    lags: int = setting(0, low=0, high=1000)  # 0 leaves each feature set its own, as for gamma
    gamma: float = setting(0.0, low=0.0, high=1e6)
    training_dataset: str = ""
    esm_model: str = ""
    esm_bfloat16: bool = False

    def __post_init__(self) -> None:
        if self.kernel not in ("rbf", "polynomial"):
            raise ValueError(f"quaternary.kernel must be rbf or polynomial, not {self.kernel!r}")


@dataclass(frozen=True)
class SourceSettings:
    # Of several addresses, the first that has the archive is used.
    pdb_archive: str = (
        "https://files.wwpdb.org/pub/pdb/ https://files-beta.wwpdb.org/pub/wwpdb/pdb/"
    )
    uniprot_api: str = "https://rest.uniprot.org/"
    uniprot_files: str = (
        "https://ftp.uniprot.org/pub/databases/uniprot/current_release/knowledgebase/"
    )
    alphafold_api: str = "https://alphafold.ebi.ac.uk/api/"
    mcsa: str = "https://www.ebi.ac.uk/thornton-srv/m-csa/"
    sifts: str = "https://ftp.ebi.ac.uk/pub/databases/msd/sifts/flatfiles/csv/"
    aaindex: str = "https://www.genome.jp/ftp/db/community/aaindex/aaindex1"
    scope: str = "stored"
    connections: int = setting(4, low=1, high=16)
    retries: int = setting(5, low=0, high=20)
    backoff: float = setting(1.0, low=0.0, high=300.0)  # seconds, doubled at each retry
    timeout: float = setting(60.0, low=0.1, high=3600.0)


@dataclass(frozen=True)
class Settings:
    search: SearchSettings = SearchSettings()
    sites: SiteSettings = SiteSettings()
    splits: SplitSettings = SplitSettings()
    quaternary: QuaternarySettings = QuaternarySettings()
    sources: SourceSettings = SourceSettings()

    def recorded(self) -> dict[str, Any]:
        """What a snapshot records. Addresses change no result, and may hold passwords."""
        return {name: section for name, section in asdict(self).items() if name != "sources"}


def read_settings(path: Path) -> Settings:
    """Read a settings file; a store without one has the defaults."""
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        return override(Settings(), tomllib.loads(text))
    except (OSError, ValueError) as error:
        raise InputError(path, str(error)) from error


def override(section: Any, values: dict[str, Any], prefix: str = "") -> Any:
    """A copy of `section` with `values` checked and applied."""
    known = {entry.name: entry for entry in fields(section)}
    changes = {}
    for key, value in values.items():
        name = prefix + key
        if key not in known:
            choices = difflib.get_close_matches(key.lower(), known, n=1) or known
            raise ValueError(f"unknown setting {name}; expected {' or '.join(choices)}")
        default = getattr(section, key)
        if is_dataclass(default):
            if not isinstance(value, dict):
                raise ValueError(f"{name} must be a section, written [{name}]")
            changes[key] = override(default, value, f"{name}.")
        else:
            changes[key] = _checked(name, value, type(default), **known[key].metadata)
    return replace(section, **changes)


def _checked(name: str, value: Any, kind: type, low: Any = None, high: Any = None) -> Any:
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind:
        words = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
        raise ValueError(f"{name} must be {words.get(kind, 'a table')}, not {value!r}")
    if low is not None and not low <= value <= high:
        raise ValueError(f"{name} must lie between {low} and {high}, not {value}")
    return value
