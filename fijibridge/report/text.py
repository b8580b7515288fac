"""Tables for people to read in a terminal."""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

from fijibridge.core.provenance import Provenance


def format_value(value: Any) -> str:
    """Whole numbers in full, other numbers to six digits, nothing for None."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):.6g}"
    return "" if value is None else str(value)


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


def format_provenance(provenance: Provenance) -> str:
    """How each input was read, then the engine, the convention and the options that are set."""
    shown = {name: value for name, value in provenance.options.items() if value and value is not True}
    shown.pop("unit", None)
    if spacing := shown.pop("spacing", None):
        unit = provenance.options.get("unit", "")
        if unit != "pixel" or set(spacing) != {1}:
            shown["spacing"] = f"{' x '.join(map(format_value, spacing))} {unit}"
    flags = [name for name, value in provenance.options.items() if value is True]
    settings = [f"convention {provenance.convention}", *(f"{name} {value}" for name, value in shown.items()), *flags]
    return format_table([*provenance.inputs.items(), ("engine", ", ".join([provenance.engine, *settings]))])
