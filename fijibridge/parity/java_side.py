"""TWS's side of the comparison. Its methods are called bare, so that a fault shows as users would see it."""

import multiprocessing
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from fijibridge.core.errors import EngineError
from fijibridge.fiji.calls import guarded, metric
from fijibridge.fiji.convert import array_to_imageplus, imageplus_to_array, to_processor
from fijibridge.fiji.jvm import TWS_PACKAGE, java_class, start
from fijibridge.parity.calls import answer
from fijibridge.parity.case import Answers, Case

PATIENCE_SECONDS = 10
NO_ANSWER = {"raises": f"no answer in {PATIENCE_SECONDS} s"}
_NEEDS_MENUS = re.compile(r"Dual|AndMergers(PerSlice)?\(.*radius, True")


class JavaSide:
    """The running TWS."""

    def __init__(self) -> None:
        runtime = start()
        self.versions = {"route": runtime.route, **runtime.versions}
        self._has_menus = runtime.gateway is not None
        self.refusals: type[BaseException] = java_class("java.lang.Throwable")

    def metric(self, name: str, *arguments: Any) -> Any:
        return metric(name, *arguments)

    def image(self, array: np.ndarray) -> Any:
        return array_to_imageplus(array)

    def plane(self, array: np.ndarray) -> Any:
        return to_processor(array)

    def pixels(self, value: Any) -> np.ndarray | None:
        return imageplus_to_array(value) if isinstance(value, java_class("ij.ImagePlus")) else None

    def simple_3d(self, cubes: np.ndarray) -> np.ndarray:
        declared = java_class(f"{TWS_PACKAGE}.WarpingError").class_.getDeclaredMethods()
        method = next(one for one in declared if one.getName() == "simple3d")
        method.setAccessible(True)  # it is package-private
        instance, six = self.metric("WarpingError", None, None), java_class("java.lang.Integer")(6)
        rows = (self.plane(cube[None].astype(np.float32)).getPixels() for cube in cubes)
        return np.array([bool(method.invoke(instance, row, six)) for row in rows], np.uint8)

    def components(self, array: np.ndarray) -> Any:
        return java_class("trainableSegmentation.utils.Utils").connectedComponents(self.image(array), 4).allRegions

    def answers(self, cases: Iterable[Case]) -> Iterator[tuple[Case, Answers]]:
        for case in cases:
            yield case, self.answer(case)

    def answer(self, case: Case) -> Answers:
        """Without a gateway, it leaves out the calls that run one of ImageJ's menu commands."""
        if not self._has_menus:
            case = replace(case, calls=tuple(call for call in case.calls if not _NEEDS_MENUS.search(call)))
        answers = None
        try:
            with guarded():  # keeps what TWS prints off our output, and its hands off the Results table
                answers = answer(case, self)
        except EngineError:  # TWS swallowed an exception; the number that it returned then is its answer
            if answers is None:
                raise
        return answers


def answer_with_patience(case: Case) -> Answers:
    """For calls that may never end: ask in another process, and give up after `PATIENCE_SECONDS`."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_answer_through, args=(sender, case))
    process.start()
    sender.close()
    try:
        receiver.recv()
        return receiver.recv() if receiver.poll(PATIENCE_SECONDS) else dict.fromkeys(case.calls, NO_ANSWER)
    except EOFError as error:
        raise EngineError("A second Java would not start; check Fiji with `fijibridge doctor`.") from error
    finally:
        process.kill()
        process.join()


def _answer_through(sender: Connection, case: Case) -> None:
    side = JavaSide()
    sender.send("started")
    sender.send(side.answer(case))
