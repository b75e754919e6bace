"""A page as one HTML file, which needs no other."""

import base64
import hashlib
import logging
from importlib import resources
from pathlib import Path

import jinja2
from markupsafe import Markup

from warehouse.basics.outputs import replacing
from warehouse.report.packing import pack
from warehouse.report.parts import Page, Table
from warehouse.report.wording import plain, visible

_ASSETS = resources.files(__package__) / "assets"

logger = logging.getLogger(__name__)


def write_page(path: Path, page: Page) -> None:
    content = render(page).encode()
    with replacing(path) as draft:
        draft.write_bytes(content)
    logger.info("Wrote %s (%s kB).", path, f"{len(content) // 1000:,}")


def render(page: Page) -> str:
    blocks = [block for section in page.sections for block in section.blocks]
    scripts = [_asset(name) for name in ("rows.js", "card.js", "table.js")]
    if any(isinstance(block, Table) and block.scenes for block in blocks):
        licence = f"/*\n{_asset('3dmol/LICENSE.txt')}*/\n"
        scripts[:0] = [
            licence + _asset("3dmol/3Dmol-min.js"),
            *map(_asset, ("scene.js", "stage.js")),
        ]
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else visible(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["zip"] = zip
    environment.filters |= {"plain": plain, "pack": pack, "kind": lambda b: type(b).__name__}
    return environment.get_template("page.html").render(
        page=page,
        style=Markup(_asset("page.css")),
        scripts=[Markup(script) for script in scripts],
        script_hashes=Markup(" ".join(map(_policy_hash, scripts))),
    )


def _asset(name: str) -> str:
    return _ASSETS.joinpath(name).read_text(encoding="utf-8")


def _policy_hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
