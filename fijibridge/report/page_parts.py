"""Tables, sentences and pictures as HTML."""

import io
from base64 import b64encode
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from fijibridge.report.text import Table, format_value


class Picture(NamedTuple):
    png: str
    description: str  # for those who cannot see it


def png_address(png: io.BytesIO) -> str:
    return f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"


def picture(figure: Figure, description: str) -> Picture:
    png = io.BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None})
    return Picture(png_address(png), description)


def render(template: str, **values: Any) -> str:
    """Fill a file of templates/. A file name's bytes that are not UTF-8 come out as escapes."""
    return _templates().get_template(template).render(values).encode(errors="backslashreplace").decode()


@cache
def _templates() -> Environment:
    templates = Environment(loader=PackageLoader("fijibridge.report"), autoescape=True, trim_blocks=True)
    templates.filters |= {"value": format_value, "sides": _sides}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates


def _sides(table: Table) -> list[str]:
    columns = zip(*table.rows, strict=True)
    return ["right" if any(isinstance(cell, Real) for cell in column) else "left" for column in columns]
