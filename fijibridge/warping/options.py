"""The options of a warp, and which of them go together."""

from dataclasses import dataclass
from numbers import Integral, Real

from fijibridge.core.checks import check_choice, check_whole
from fijibridge.core.errors import InputError
from fijibridge.warping.types import TYPES

ORDERS = ("tws", "greedy", "matched")
PAPER_SHRINK = 5  # Jain et al. let objects shrink by this many pixels


@dataclass(frozen=True)
class WarpOptions:
    """See `fijibridge.warping_error`."""

    convention: str = "exact"
    max_shrink: float | None = None
    volume: bool = False
    allow: tuple[str, ...] = ()
    order: str | None = None
    seed: int = 0
    radius: int | None = None

    def __post_init__(self) -> None:
        names = TYPES[3 if self.volume else 2]
        if unknown := [name for name in self.allow if name not in names]:
            raise InputError(f"`allow` takes {', '.join(names)}; not {unknown[0]!r}.")
        if self.order is not None:
            check_choice("order", self.order, ORDERS)
        if self.max_shrink is not None and not (isinstance(self.max_shrink, Real) and float(self.max_shrink) >= 0):
            raise InputError(f"`max_shrink` is a distance in pixels, from 0 up, not {self.max_shrink!r}.")
        check_whole("seed", self.seed, 0)
        if self.radius is not None and not isinstance(self.radius, Integral):
            raise InputError(f"`radius` must be a whole number, not {self.radius!r}.")
        if self.convention == "exact" and self.radius is not None:
            raise InputError("`radius` belongs to TWS's types; state `convention` tws, or leave it out.")
        beyond_tws = {"volume": self.volume, "allow": self.allow, "order": self.order not in (None, "tws")}
        if self.convention == "tws" and (stated := [name for name, value in beyond_tws.items() if value]):
            raise InputError(f"TWS has no such `{stated[0]}`; it needs the native engine and `convention` exact.")

    def order_for(self, *kinds: str) -> str:
        """The order to use on inputs of these kinds."""
        return self.order or ("matched" if self.convention == "exact" and "labels" in kinds else "tws")
