"""Tables for people to read in a terminal."""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

from fijibridge.core.provenance import Provenance


class Table(NamedTuple):
    """A table that a terminal, the page and a notebook each lay out in their own way."""

    rows: Sequence[Sequence[Any]]
    header: Sequence[str] = ()
    title: str = ""


Part = Table | str


def format_value(value: Any) -> str:
    """Whole numbers in full, other numbers to six digits, nothing for None."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):.6g}"
    return "" if value is None else str(value)


def printable(cell: Any) -> Any:
    """A file's name may hold line breaks, a terminal's escapes, or bytes that are not UTF-8."""
    return ascii(cell)[1:-1] if isinstance(cell, str) and not cell.isprintable() else cell


def format_table(rows: Iterable[Sequence[Any]], header: Sequence[str] = ()) -> str:
    """Aligned columns: those with numbers to the right, the others to the left."""
    body = [list(row) for row in rows]
    lines = ([list(header)] if header else []) + [[format_value(value) for value in row] for row in body]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = [any(isinstance(row[index], Real) for row in body) for index in range(len(widths))]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(line, widths, numeric, strict=True)
        ).rstrip()
        for line in lines
    )


def format_parts(parts: Iterable[Part]) -> str:
    """Tables and sentences with blank lines between them. Empty ones are left out."""

    def text(part: Part) -> str:
        if isinstance(part, str):
            return part
        return f"{part.title}\n" * bool(part.title) + format_table(part.rows, part.header) if part.rows else ""

    return "\n\n".join(filter(None, map(text, parts)))


def provenance_table(provenance: Provenance) -> Table:
    """How each input was read, then the engine, the convention and the options that are set."""
    shown = {name: value for name, value in provenance.options.items() if _has_value(name, value)}
    shown.pop("unit", None)
    if spacing := shown.pop("spacing", None):
        unit = provenance.options.get("unit", "")
        if unit != "pixel" or set(spacing) != {1}:
            shown["spacing"] = f"{' x '.join(map(format_value, spacing))} {unit}"
    flags = [name for name, value in provenance.options.items() if value is True]
    settings = [f"convention {provenance.convention}", *(f"{name} {value}" for name, value in shown.items()), *flags]
    return Table([*provenance.inputs.items(), ("engine", ", ".join([provenance.engine, *settings]))])


def _has_value(name: str, value: Any) -> bool:
    """Flags have none. A threshold or a limit of 0 changes the result, but 0 is the default seed."""
    if isinstance(value, Real):
        return not isinstance(value, bool) and (value != 0 or name != "seed")
    return bool(value)
