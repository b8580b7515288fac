"""``fijibridge demo``."""

from pathlib import Path

import click

from fijibridge.cli.output import emit, json_option


@click.command("demo")
@click.option("--out", type=Path, default="fijibridge-demo", metavar="DIR", help="Where the picture and the TIFFs go.")
@json_option
def command(out: Path, as_json: bool) -> None:
    """Draw an example, score it and save a picture: equal pixel errors, very different warping errors."""
    from functools import partial

    import numpy as np
    import tifffile

    from fijibridge.api.demo import demo_images
    from fijibridge.api.warp import warping_error
    from fijibridge.core.atomic import Writer, write_files
    from fijibridge.criteria.confusion import pixel_counts
    from fijibridge.report.overlay import side_by_side
    from fijibridge.report.text import format_table

    reference, proposals = demo_images()
    results = {name: warping_error(reference, proposal) for name, proposal in proposals.items()}
    scores = {
        name: {"pixel_error": pixel_counts(reference, proposals[name]).error, "warping_error": result.error}
        | result.counts
        for name, result in results.items()
    }
    titles = [
        f"{name}\npixel error {one['pixel_error']:.4f}, warping error {one['warping_error']:.4f}"
        for name, one in scores.items()
    ]
    writers: dict[str, Writer] = {"demo.png": side_by_side(dict(zip(titles, results.values(), strict=True))).savefig}
    for name, image in {"reference": reference, **proposals}.items():
        writers[f"{name}.tif"] = partial(tifffile.imwrite, data=image * np.uint8(255))
    picture = write_files(out, writers)[0]

    rows = [[key.replace("_", " "), *(one[key] for one in scores.values())] for key in scores["displaced"]]
    text = f"{format_table(rows, ['', *scores])}\n\nSaved {picture}, and the three images as TIFFs."
    emit(as_json, lambda: {**scores, "picture": picture}, lambda: text)
