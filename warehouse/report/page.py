"""The parts of a page, and how they become one HTML file.

Backticks mark code in captions and introductions, so a user's text goes only into other fields.
"""

import base64
import hashlib
import json
import logging
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import polars as pl
from markupsafe import Markup

from warehouse.basics.outputs import replacing

MAX_ROWS = 500

_ASSETS = resources.files(__package__) / "assets"

logger = logging.getLogger(__name__)


class Figure(NamedTuple):
    title: str
    caption: str
    svg: Markup


class Table(NamedTuple):
    title: str
    caption: str
    rows: pl.DataFrame  # named as the headings read
    total: int | None = None  # of the rows that these are the first of
    is_folded: bool = False
    scenes: Sequence[dict[str, Any]] = ()  # 3D views of the first rows


class Missing(NamedTuple):
    title: str
    reason: str
    commands: Sequence[str] = ()


Block = Figure | Table | Missing


class Section(NamedTuple):
    title: str
    introduction: str
    blocks: Sequence[Block]


class Notice(NamedTuple):
    text: str
    command: str = ""


class Page(NamedTuple):
    title: str
    subtitle: str
    counts: dict[str, int]
    warnings: Sequence[Notice]
    sections: Sequence[Section]


def write_page(path: Path, page: Page) -> None:
    content = render(page).encode()
    with replacing(path) as draft:
        draft.write_bytes(content)
    logger.info("Wrote %s (%s kB).", path, f"{len(content) // 1000:,}")


def render(page: Page) -> str:
    blocks = [block for section in page.sections for block in section.blocks]
    scripts = [_asset("tables.js")]
    if any(isinstance(block, Table) and block.scenes for block in blocks):
        licence = f"/*\n{_asset('3dmol/LICENSE.txt')}*/\n"
        scripts += [licence + _asset("3dmol/3Dmol-min.js"), _asset("viewer.js")]
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else visible(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": _cell, "kind": lambda block: type(block).__name__}
    environment.policies["json.dumps_function"] = _compact_json
    return environment.from_string(_asset("page.html")).render(
        page=page,
        style=Markup(_asset("page.css")),
        scripts=[Markup(script) for script in scripts],
        script_hashes=Markup(" ".join(map(_policy_hash, scripts))),
    )


def visible(text: str) -> str:
    """`text`, with what would not show or would reorder its neighbours spelled as in Python."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _asset(name: str) -> str:
    return _ASSETS.joinpath(name).read_text(encoding="utf-8")


def _policy_hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _compact_json(value: Any, **_: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.001 or value == 0 else f"{value:.1e}"
    return ", ".join(value) if isinstance(value, list) else str(value)
