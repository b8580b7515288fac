"""Print each ratio to its peer: ``python -m benchmarks [NAME ...]`` runs the modules ``bench_NAME``, or all."""

import pkgutil
import sys
from importlib import import_module

import benchmarks
from benchmarks.harness import Row


def _time(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _memory(size: int | None) -> str:
    return "" if size is None else f"{size / 1e6:,.1f} MB"


def _line(row: Row) -> str:
    ratio = target = ""
    if row.peer_seconds is not None:
        factor = row.peer_seconds / row.seconds
        ratio = f"{factor:,.0f}x" if factor >= 20 else f"{factor:.2f}x"
        if row.target is not None:
            target = f"{row.target:,.3g}x, {'met' if factor >= row.target else '**missed**'}".replace("e+03", ",000")
    peer_cost = ", ".join(filter(None, [_time(row.peer_seconds), _memory(row.peer_peak_bytes)]))
    cells = [row.work, _time(row.seconds), _memory(row.peak_bytes), row.peer, peer_cost, ratio, target]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    modules = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    for name in sys.argv[1:] or [module.removeprefix("bench_") for module in modules if module.startswith("bench_")]:
        print(f"\n### {name}\n\n| work | time | peak memory | peer | peer's cost | ratio | target |\n{'|---' * 7}|")
        for row in import_module(f"benchmarks.bench_{name}").run():
            print(_line(row), flush=True)


if __name__ == "__main__":
    main()
