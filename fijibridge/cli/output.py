"""What every command prints: a table for people, or one JSON object."""

import os
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any

import click

from fijibridge.core.errors import InputError

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


def emit(as_json: bool, data: Callable[[], Mapping[str, Any]], text: Callable[[], str]) -> None:
    """Print ``data()`` as strict JSON, or ``text()``."""
    from fijibridge.core.provenance import strict_json

    printed = strict_json(data()) if as_json else with_flags(text(), click.get_current_context().command)
    try:
        click.echo(printed)
    except BrokenPipeError:  # click ends quietly when a reader such as `head` has had enough
        raise
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again at exit
        raise InputError(f"Cannot write to standard output: {error.strerror}.") from error


def with_flags(message: str, command: click.Command) -> str:
    """`message`, with each Python option that it names in backticks spelled as the flags of `command`."""
    commands = command.commands.values() if isinstance(command, click.Group) else [command]
    flags = {one.name: one.opts[-1] for each in commands for one in each.params if isinstance(one, click.Option)}

    def spelled(match: re.Match[str]) -> str:
        names = (match[1], f"reference_{match[1]}", f"proposal_{match[1]}")
        return "/".join(flags[name] for name in names if name in flags) or match[0]

    if "proposal_invert" in flags:
        message = message.replace("`invert` off", "--no-proposal-invert")
    return re.sub(r"(?<!column )`(\w+)`", spelled, message)
