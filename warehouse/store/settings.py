"""The settings in a store's `warehouse.toml`: one class per section, one field per setting."""

import tomllib
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from warehouse.basics.errors import InputError
from warehouse.store.storage import Storage

SETTINGS_FILE = "warehouse.toml"

Length = Annotated[float, Meta(ge=0.1, le=20)]  # Å


class _Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class SearchSettings(_Section, frozen=True):
    modified_residues: bool = True
    assemblies: bool = True


class SiteSettings(_Section, frozen=True):
    trials: Annotated[int, Meta(ge=1, le=1000)] = 30
    unknown_is_negative: bool = False
    transfer_identity: Annotated[float, Meta(ge=0, le=1)] = 0.3
    tolerance: Length = 2.0  # of the templates cut from sites
    max_rmsd: Length = 2.0


class SplitSettings(_Section, frozen=True):
    seed: int = 0
    identity: Annotated[float, Meta(ge=0.2, le=1)] = 0.3


class QuaternarySettings(_Section, frozen=True):
    folds: Annotated[int, Meta(ge=3, le=100)] = 10
    repeats: Annotated[int, Meta(ge=1, le=100)] = 5
    max_proteins: Annotated[int, Meta(ge=20, le=12_000)] = 5000
    cost: Annotated[float, Meta(ge=0.001, le=1e6)] = 1000.0
    kernel: Annotated[str, Meta(pattern="^(rbf|polynomial)$")] = "rbf"
    degree: Annotated[int, Meta(ge=1, le=6)] = 2
    scale: str = ""
    lags: Annotated[int, Meta(ge=0, le=1000)] = 0  # 0 leaves each feature set its own
    gamma: Annotated[float, Meta(ge=0, le=1e6)] = 0.0  # likewise
    training_dataset: str = ""
    esm_model: str = ""
    esm_bfloat16: bool = False


class SourceSettings(_Section, frozen=True):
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
    cath: str = (
        "https://download.cathdb.info/cath/releases/latest-release/cath-classification-data/"
    )
    aaindex: str = "https://www.genome.jp/ftp/db/community/aaindex/aaindex1"
    enzyme: str = "https://ftp.expasy.org/databases/enzyme/"
    scope: str = "stored"
    connections: Annotated[int, Meta(ge=1, le=16)] = 4
    retries: Annotated[int, Meta(ge=0, le=20)] = 5
    backoff: Annotated[float, Meta(ge=0, le=300)] = 1.0  # seconds, doubled at each retry
    timeout: Annotated[float, Meta(ge=0.1, le=3600)] = 60.0


class Settings(_Section, frozen=True):
    search: SearchSettings = SearchSettings()
    sites: SiteSettings = SiteSettings()
    splits: SplitSettings = SplitSettings()
    quaternary: QuaternarySettings = QuaternarySettings()
    sources: SourceSettings = SourceSettings()

    def recorded(self) -> dict[str, Any]:
        """What a snapshot records. Addresses change no result, and may hold passwords."""
        sections = msgspec.to_builtins(self)
        del sections["sources"]
        return sections


def read_settings(storage: Storage) -> Settings:
    """A store without a settings file has the defaults."""
    try:
        text = storage.read(SETTINGS_FILE).decode("utf-8-sig")
        return msgspec.convert(tomllib.loads(text), Settings)
    except FileNotFoundError:
        return Settings()
    except (OSError, ValueError) as error:
        cause = str(error).replace("`$.", "`")
        if "unknown field" in cause:
            section = getattr(Settings(), cause.partition(" - at ")[2].strip("`"), Settings())
            cause += f"; expected {', '.join(section.__struct_fields__)}"
        raise InputError(storage.locate(SETTINGS_FILE), cause) from error
