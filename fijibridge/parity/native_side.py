"""Our side of the comparison."""

from typing import Any

import numpy as np

from fijibridge import tws
from fijibridge.core.errors import InputError
from fijibridge.core.kernels import kernel
from fijibridge.topology.labelling import label
from fijibridge.topology.simple import is_simple, simple_table


class NativeSide:
    """`fijibridge.tws`, and the native engine's tests for what those classes do not offer."""

    refusals: type[BaseException] = InputError

    def metric(self, name: str, *arguments: Any) -> Any:
        return getattr(tws, name)(*arguments)

    def image(self, array: np.ndarray) -> np.ndarray:
        return array.reshape(-1, *array.shape[-2:])

    def plane(self, array: np.ndarray) -> np.ndarray:
        return array

    def pixels(self, value: Any) -> None:
        return None

    def simple_3d(self, cubes: np.ndarray) -> np.ndarray:
        return _are_simple(cubes.astype(np.int64) @ (1 << np.arange(27)), simple_table(3)).astype(np.uint8)

    def components(self, array: np.ndarray) -> np.ndarray:
        return label(array > 0)[0]


@kernel
def _are_simple(codes: np.ndarray, table: np.ndarray) -> np.ndarray:
    for index in range(len(codes)):
        codes[index] = is_simple(codes[index], table)
    return codes
