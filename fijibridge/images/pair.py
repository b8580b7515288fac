"""A reference and a proposal that belong together, and the pieces in which they are scored."""

from dataclasses import dataclass

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.core.lazy import lazy
from fijibridge.images.image import Calibration
from fijibridge.images.memory import check_volume_fits
from fijibridge.images.segmentation import Segmentation
from fijibridge.images.stack import Stack
from fijibridge.topology.boxes import bounding_box


def window_origin(window: tuple[int | slice, ...]) -> list[int]:
    """The slice, row and column of the stack at which a patch's `window` starts."""
    return [part.start or 0 if isinstance(part, slice) else part for part in (*window, 0, 0, 0)[:3]]


@dataclass(frozen=True)
class Patch:
    """One slice (2D) or the whole volume (3D) in memory, cropped to what was annotated.

    Outside `region` both images are background. The reference is binary or labels, so no threshold changes it.
    """

    reference: Segmentation
    proposal: Segmentation
    region: np.ndarray | None  # None when every pixel counts
    spacing: tuple[float, ...]  # one step an axis, in array order
    window: tuple[int | slice, ...] = ()  # where the patch lies in the (slices, rows, columns) stack

    @lazy
    def size(self) -> int:
        """The number of pixels that count. It is 0 for a slice with nothing annotated, which means skip."""
        return self.reference.values.size if self.region is None else int(np.count_nonzero(self.region))


@dataclass(frozen=True)
class Pair:
    """Two interpreted images of one shape. Nothing is loaded until a patch is asked for."""

    reference: Stack
    proposal: Stack
    region: Stack | None
    calibration: Calibration

    @property
    def shape(self) -> tuple[int, int, int]:
        """Slices, rows and columns."""
        return self.reference.shape

    @property
    def readings(self) -> dict[str, str]:
        """How each input was read, in words."""
        stacks = {"reference": self.reference, "proposal": self.proposal, "region": self.region}
        return {role: str(stack) for role, stack in stacks.items() if stack is not None}

    def patch(self, index: int | slice) -> Patch:
        """The slice `index` as a 2D patch, or a run of slices as a 3D one."""
        reference, proposal = self.reference.load(index), self.proposal.load(index)
        spacing = self.calibration.spacing[-reference.values.ndim :]
        region = self.annotated(index)
        if region is None:
            return Patch(reference, proposal, None, spacing, (index,))
        box = bounding_box(region)
        inside = None if region[box].all() else np.ascontiguousarray(region[box])
        if isinstance(index, slice):
            start = index.start or 0
            window: tuple[int | slice, ...] = (slice(start + box[0].start, start + box[0].stop), *box[1:])
        else:
            window = (index, *box)
        return Patch(reference.restricted(box, inside), proposal.restricted(box, inside), inside, spacing, window)

    def volume(self, several: bool = False) -> Patch:
        """All slices as one 3D patch, if they fit in memory with one kind of work on them, or with `several`."""
        self.check_one_frame()
        check_volume_fits(self.reference.planes, self.proposal.planes, several=several)
        return self.patch(slice(0, self.shape[0]))

    def check_one_frame(self) -> None:
        if sum(length > 1 for length in self.reference.input_shape[:-2]) > 1:
            raise InputError(f"{self.reference.name} has both slices and frames; score one frame as a volume.")

    def annotated(self, index: int | slice) -> np.ndarray | None:
        """Where `region` and `ignore` let pixels count, uncropped; None for everywhere."""
        region = None if self.region is None else self.region.load(index).objects()
        kept = self.reference.not_ignored(index)
        return kept if region is None else region if kept is None else region & kept
