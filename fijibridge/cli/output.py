"""What every command prints: a table for people, or one JSON object."""

from collections.abc import Callable, Mapping
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


def emit(as_json: bool, data: Callable[[], Mapping[str, Any]], text: Callable[[], str]) -> None:
    """Print ``data()`` as strict JSON, or ``text()``."""
    from fijibridge.core.provenance import strict_json

    click.echo(strict_json(data()) if as_json else text())
