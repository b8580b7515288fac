"""What every result records about how it was made, and its form as strict JSON."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from fijibridge.core.version import __version__


@dataclass(frozen=True)
class Provenance:
    """The engine, convention, options and version behind a result, and how each input was read."""

    engine: str
    convention: str
    options: Mapping[str, Any]
    inputs: Mapping[str, str]
    version: str = __version__


def plain(value: Any) -> Any:
    """`value` as dicts, lists and Python scalars."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def strict_json(value: Any) -> str:
    """JSON that any parser takes: NaN becomes null, and the infinities "Infinity" and "-Infinity"."""
    import json

    return json.dumps(_finite(plain(value)), allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value
