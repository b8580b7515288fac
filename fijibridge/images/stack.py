"""An image together with what its values mean."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fijibridge.images.image import format_shape
from fijibridge.images.planes import Planes
from fijibridge.images.segmentation import Kind, Segmentation


@dataclass(frozen=True)
class Meaning:
    """How stored values become a Segmentation, and the same in words."""

    kind: Kind
    words: str
    convert: Callable[[np.ndarray], np.ndarray]
    negated: bool = False
    unclear_objects: str | None = None


@dataclass(frozen=True)
class Stack:
    """Interpreted slices, each converted when it is asked for."""

    planes: Planes
    meaning: Meaning
    ignore: float | None = None
    repeats: int = 1  # a 2D mask or region serves every slice

    @property
    def name(self) -> str:
        return self.planes.image.name

    @property
    def shape(self) -> tuple[int, int, int]:
        slices, rows, columns = self.planes.shape
        return slices * self.repeats, rows, columns

    @property
    def input_shape(self) -> tuple[int, ...]:
        return self.planes.input_shape

    def load(self, index: int | slice) -> Segmentation:
        meaning = self.meaning
        values = meaning.convert(self.planes[0 if self.repeats > 1 else index])
        if self.repeats > 1 and isinstance(index, slice):
            values = np.repeat(values[None], len(range(self.repeats)[index]), axis=0)
        return Segmentation(values, meaning.kind, meaning.negated, meaning.unclear_objects)

    def not_ignored(self, index: int | slice) -> np.ndarray | None:
        return None if self.ignore is None else self.planes[index] != self.ignore

    def __str__(self) -> str:
        planes = self.planes
        notes = [f"{self.name}: {format_shape(self.input_shape)} {planes.dtype.type.__name__}"]
        if planes.channel is not None:
            notes.append(f"channel {planes.channel}")
        notes.append(self.meaning.words)
        if self.ignore is not None:
            notes.append(f"ignoring {self.ignore}")
        if planes.image.inverting_lut:
            notes.append("shown through an inverting LUT, which is not applied")
        return ", ".join(notes)
