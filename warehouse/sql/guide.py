"""`tables`: which table answers which question, and what its columns mean."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from warehouse.sql.annotations import ANNOTATION_GRAIN
from warehouse.sql.connection import Session
from warehouse.sql.own_views import description_of
from warehouse.sql.text import identifier

MAX_LISTED = 20
OWN_TOPIC, VIEWS_TOPIC = "Your annotations", "Your views"


class Description(NamedTuple):
    text: str
    example: str
    columns: pl.DataFrame


def list_tables(session: Session, main: Sequence[str] | None) -> pl.DataFrame:
    """The `main` ones and as many of the user's own as fit; or, without `main`, all by topic."""
    known = {name: entry for name, entry in session.definitions.items() if entry.is_public_view}
    topics = [topic.title for topic in session.snapshot.schema.topics]
    names = main or sorted(known, key=lambda name: (topics.index(known[name].topic), name))
    rows = [(known[name].topic, name, _grain(known[name].description)) for name in names]
    rows += [(OWN_TOPIC, name, _grain(ANNOTATION_GRAIN)) for name in session.annotations]
    broken = session.own.define(session.own.texts)
    rows += [
        (
            VIEWS_TOPIC,
            name,
            f"Broken: {broken[name]}" if name in broken else _grain(description_of(text)),
        )
        for name, text in session.own.texts.items()
    ]
    frame = pl.DataFrame(rows, ["topic", "table", "row"], orient="row")
    return frame.drop("topic").head(MAX_LISTED) if main else frame


def _grain(description: str) -> str:
    return description.partition(". ")[0].removesuffix(".")


def describe_table(session: Session, name: str) -> Description:
    view = session.execute(f"from {identifier(name := session.resolve(name))}")
    description, example = ANNOTATION_GRAIN, None
    if entry := session.definitions.get(name):
        description, example = entry.description, entry.example
        # A column that a main view does not explain means what it does in the nearest source.
        sources = session.with_inputs([name]) if example else [name]
        meanings = dict(pair for source in sources for pair in session.definitions[source].meanings)
    elif name not in session.annotations:
        description, meanings = description_of(session.own.texts[name]), {}
    else:
        query = "select column_name, header from annotation_columns where name = ?"
        meanings = dict(session.rows(query, [name]))
    columns = pl.DataFrame(
        {
            "column": view.columns,
            "type": [str(kind).lower() for kind in view.types],
            "meaning": pl.Series(
                [meanings.get(column) for column in view.columns], dtype=pl.String
            ),
        }
    )
    return Description(description, example or f"from {name} limit 5", columns)
