"""A report's content as one HTML file. It is quick to import, so a worker process can run it."""

import re
from typing import Any

import vl_convert
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_FONT = "Helvetica, Arial, sans-serif"
_TEXT = {"labelFontSize": 11, "titleFontSize": 11.5, "titleFontWeight": "normal"}
_TEMPLATES = Environment(
    loader=PackageLoader(__package__, ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(content: dict[str, Any]) -> str:
    """`content["charts"]` holds Vega-Lite specifications by name."""
    charts = {name: _svg(name, spec) for name, spec in content["charts"].items()}
    return _TEMPLATES.get_template("report.html").render(content | {"charts": charts})


def _svg(name: str, spec: dict[str, Any]) -> Markup:
    config = spec.get("config", {})
    config = config | {
        "font": _FONT,
        "view": {"stroke": None},
        "axis": config.get("axis", {}) | _TEXT | {"gridColor": "#E4E8E6"},
        "legend": config.get("legend", {}) | _TEXT,
    }
    svg = vl_convert.vegalite_to_svg(spec | {"config": config}, allowed_base_urls=[])
    # Vega's ids depend on what it drew before, and can repeat between the charts of one page.
    for number, old in enumerate(re.findall(r' id="((?:clip|gradient_)\d+)"', svg)):
        svg = re.sub(rf'( id="|url\(#){old}\b', rf"\1{name}-{number}", svg)
    return Markup(svg)
