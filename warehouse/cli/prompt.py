"""The prompt of `warehouse sql`."""

import logging
import re
from collections.abc import Iterator

import click
import duckdb
import platformdirs
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_searching
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from warehouse.basics.errors import WarehouseError
from warehouse.basics.interrupts import interruptible
from warehouse.cli.output import Output
from warehouse.cli.text_table import printable
from warehouse.sql import Session
from warehouse.sql.text import identifier
from warehouse.store import Store
from warehouse.upkeep.access import run_query

_EXITS = ("exit", "quit", ".exit", ".quit", "\\q")
_KEYWORDS = (
    *("select", "from", "where", "join", "using", "group by", "order by", "having", "qualify"),
    *("limit", "distinct", "describe", "summarize", "show tables", "count", "unnest"),
)

logger = logging.getLogger(__name__)


class Names(Completer):
    """The columns of the views that the statement names, then views, then keywords."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._columns: dict[str, list[str]] = {}

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        start = re.split(r"\W", document.text_before_cursor)[-1].lower()
        views = self._session.names()
        named = [word for word in re.findall(r"\w+", document.text.lower()) if word in views]
        named = [view for view in named if view not in self._session.own.define([view])]
        for view in set(named).difference(self._columns):
            self._columns[view] = self._session.execute(f"from {identifier(view)}").columns
        columns = [column for view in named for column in self._columns[view]]
        for word in dict.fromkeys([*columns, *sorted(views), *_KEYWORDS]):
            if word.startswith(start):
                yield Completion(word, -len(start))


def run_prompt(store: Store, session: Session, output: Output) -> None:
    logger.info(
        "Snapshot %d. End a statement with ; and complete names with Tab. Ctrl-D leaves.",
        session.snapshot.number,
    )
    prompt: PromptSession[str] = PromptSession(
        "sql> ",
        multiline=True,
        history=saved_history(),
        completer=Names(session),
        complete_while_typing=False,
        key_bindings=_enter_key(),
    )
    while True:
        try:
            statement = prompt.prompt().strip().rstrip(";")
            if statement.lower() in _EXITS:
                return
            if statement:
                with interruptible():
                    output.write(run_query(store, session, statement))
        except EOFError:
            return
        except KeyboardInterrupt:
            continue
        except (duckdb.Error, WarehouseError) as error:
            click.echo("\n".join(map(printable, session.explain(error).splitlines())), err=True)


def _enter_key() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def run_or_continue(event: KeyPressEvent) -> None:
        text = event.current_buffer.text.strip()
        if not text or text.endswith(";") or text.lower() in _EXITS:
            event.current_buffer.validate_and_handle()
        else:
            event.current_buffer.newline()

    return keys


def saved_history() -> History:
    try:
        cache = platformdirs.user_cache_path("protein-warehouse", ensure_exists=True)
        (path := cache / "sql-history").touch()
    except OSError as error:
        logger.warning("the history cannot be saved (%s)", error)
        return InMemoryHistory()
    return FileHistory(path)
