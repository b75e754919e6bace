"""Users' own views. Each is a query in `views/NAME.sql`, outside the snapshots."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from warehouse.basics.errors import WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.sql.text import identifier
from warehouse.store import Storage

if TYPE_CHECKING:
    from warehouse.sql.connection import Session

with lazily():
    import duckdb

NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
NAME_RULE = "use up to 63 letters, digits and _, a letter first"

Views = Mapping[str, bytes]  # by name, as in their files

logger = logging.getLogger(__name__)


class OwnViews:
    """Those of one session. One that is broken breaks nothing else."""

    def __init__(self, session: "Session", texts: Views) -> None:
        self._session, self.texts = session, dict(texts)
        self.made: set[str] = set()  # in its connection
        self.causes: dict[str, str] = {}  # of those that were found to be broken

    def named_by(self, words: Iterable[str]) -> dict[str, set[str]]:
        """The views that `words` may lead to, each with its own words."""
        found: dict[str, set[str]] = {}
        pending = sorted(self.texts.keys() & set(words))
        while pending:
            if (name := pending.pop()) not in found:
                found[name] = words_of(self.texts[name].decode(errors="replace"))
                pending += sorted(self.texts.keys() & found[name])
        return found

    def define(self, words: Iterable[str]) -> dict[str, str]:
        """Create the views that `words` may need. Returns the cause of each that fails."""
        pending = self.named_by(words)
        self._session.define_named(set().union(*pending.values()))
        # A word that names another view may be only a column, so their order is found by trying.
        left, count = [name for name in reversed(pending) if name not in self.made], 0
        while count != len(left):
            count, left = len(left), [name for name in left if not self._create(name)]
        return {name: self.causes[name] for name in sorted(left)}

    def _create(self, name: str) -> bool:
        session = self._session
        try:
            if name in session.definitions or name in session.annotations:
                raise ValueError("its name is taken by a built-in view or by annotations")
            if not NAME.fullmatch(name):
                raise ValueError(f"for its name, {NAME_RULE}")
            found = session.connection.extract_statements(self.texts[name].decode("utf-8-sig"))
            if [statement.type for statement in found] != [duckdb.StatementType.SELECT]:
                raise ValueError("it must be one query, with no `create view` before it")
            session.connection.execute(f"create view {identifier(name)} as {found[0].query}")
        except (duckdb.Error, ValueError) as error:
            if session.has_failed_to_fetch():
                raise
            self.causes[name] = str(error).partition("\n")[0].rstrip(".!")
            return False
        self.causes.pop(name, None)
        self.made.add(name)
        return True

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            del self.texts[name]
            if name in self.made:
                self._session.connection.execute(f"drop view if exists {identifier(name)}")
                self.made.remove(name)

    def about(self, name: str) -> str:
        file = self._session.snapshot.storage.locate(file_of(name))
        remedy = f"edit {file}, or run `warehouse remove views {name}`"
        return f"your view {name} is broken: {self.causes[name]}; {remedy}"

    def warn_of_broken(self) -> list[str]:
        for name in (broken := list(self.define(self.texts))):
            logger.warning("%s", self.about(name))
        return broken


def file_of(name: str) -> str:
    return f"views/{name}.sql"


def view_files(storage: Storage) -> dict[str, str]:
    """By the views' names. Version control and editors keep files of their own there."""
    found = (
        re.fullmatch(r"views/([^./][^/]*)\.sql", n, re.I) for n in sorted(storage.listing("views"))
    )
    return {file[1].lower(): file[0] for file in found if file}


def read_views(storage: Storage) -> dict[str, bytes]:
    views = {}
    for name, file in view_files(storage).items():
        try:
            views[name] = storage.read(file)
        except FileNotFoundError:
            continue
        except OSError as error:
            raise WarehouseError(f"{storage.locate(file)}: {error.strerror}") from error
    return views


def remove_views(storage: Storage, names: Sequence[str]) -> int:
    files, wanted = view_files(storage), {name.lower() for name in names}
    if unknown := sorted(wanted - files.keys()):
        raise WarehouseError(f"nothing was removed: the store's views lack {', '.join(unknown)}")
    storage.delete([files[name] for name in wanted])
    return len(wanted)


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def description_of(text: bytes) -> str:
    """Its opening comment."""
    comment = re.match(r"(?:\s*--.*)*", text.decode("utf-8-sig", errors="replace"))
    words = comment[0].replace("--", " ").split() if comment else []
    return " ".join(words) or "A view of your own."
