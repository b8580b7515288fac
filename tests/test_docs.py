"""Every code block in the README and the docs runs, and every link leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from tests.conftest import DATA, ROOT
from tests.oracles import voronoi

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:^<!-- needs: (.*?) -->\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
AVAILABLE = {
    "fiji": bool(os.environ.get("FIJIBRIDGE_FIJI")),
    "data": DATA.is_dir(),
    "install": bool(os.environ.get("FIJIBRIDGE_TEST_INSTALL")),
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def draw_inputs(folder):
    cells = np.array([voronoi(seed, (128, 128)) for seed in range(3)])
    labels = ndimage.maximum_filter(cells, (1, 3, 3)) == ndimage.minimum_filter(cells, (1, 3, 3))
    noisy = ndimage.gaussian_filter(labels + np.random.default_rng(0).normal(0, 0.6, labels.shape), (0, 1, 1))
    for name, image in {"labels": np.uint8(labels) * 255, "probabilities": np.float32(noisy.clip(0, 1))}.items():
        tifffile.imwrite(folder / f"{name}.tif", image, imagej=True, metadata={"axes": "ZYX"})


@each_page
def test_the_blocks_run(page, tmp_path):
    program, missing = ["import subprocess as _shell"], set()
    for needs, language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        assert language in ("python", "sh", "text"), f"a {language!r} block would not be run"
        if needs == "this test":  # the command that runs the tests; .ci/run takes it from the README
            continue
        lacking = {need for need in needs.split(", ") if need and not AVAILABLE[need]}
        missing |= lacking
        if "install" in needs and not lacking:
            tracked = shutil.ignore_patterns(".*", "__pycache__", "tests")
            shutil.copytree(ROOT, tmp_path, ignore=tracked, dirs_exist_ok=True)
        if language != "text" and not lacking:
            shell = f"_shell.run(['bash', '-e', '-o', 'pipefail', '-c', {code!r}], check=True)"
            program.append(f"exec({code!r})" if language == "python" else shell)

    draw_inputs(tmp_path)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "FIJIBRIDGE_DATA": str(DATA)}
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(program)], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    if missing:
        pytest.skip(f"the other blocks ran, but not those that need: {', '.join(sorted(missing))}")


@each_page
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8"))):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], target
