"""``fijibridge sweep``: criteria over thresholds, and the best threshold of each."""

from functools import partial
from typing import Any

import click

from fijibridge.cli.criteria_options import criteria_options, metrics_option, other_references_option
from fijibridge.cli.options import report_option, scheduler_option, shared_options, volume_option
from fijibridge.cli.output import emit, json_option
from fijibridge.criteria.registry import DEFAULT_SWEEP_METRICS
from fijibridge.criteria.thresholds import DEFAULT_THRESHOLDS


@click.command()
@click.argument("reference")
@click.argument("proposal")
@click.option(
    "--thresholds", metavar="START:STOP:STEP", help=f"A run, or values with commas.  [default: {DEFAULT_THRESHOLDS}]"
)
@metrics_option(DEFAULT_SWEEP_METRICS)
@click.option("--csv", metavar="PATH", help="Write the table to this file.")
@click.option("-o", "--out", metavar="FOLDER", help="Write sweep.csv and the plots to this folder.")
@report_option
@volume_option
@scheduler_option
@other_references_option
@criteria_options
@shared_options
@json_option
def command(
    reference: str,
    proposal: str,
    csv: str | None,
    out: str | None,
    report: str | None,
    settings: Any,
    shared: Any,
    as_json: bool,
    **choices: Any,
) -> None:
    """Score PROPOSAL against REFERENCE over thresholds, and pick each metric's best."""
    from fijibridge.api.sweep import sweep
    from fijibridge.report.sweep import sweep_text, write_sweep

    result = sweep(reference, proposal, **choices, **settings, **shared)

    def write_out() -> None:
        if csv:
            result.to_csv(csv)
        if out:
            for path in write_sweep(result, out):
                click.echo(f"Wrote {path}", err=True)

    if report:
        from fijibridge.api.warp import warping_error
        from fijibridge.report.page import sweep_page, write_page

        warp = partial(warping_error, reference, proposal, volume=choices["volume"], **shared)
        write_page(report, sweep_page(result, warp), result.input_paths, [csv, out], write_out)
    else:
        write_out()
    emit(as_json, result.to_dict, lambda: sweep_text(result))
