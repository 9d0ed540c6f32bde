"""`rci report`."""

from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("report")
@click.argument("run_dir", type=FOLDER)
@click.argument("other_run_dir", type=FOLDER, required=False)
def command(run_dir: Path, other_run_dir: Path | None) -> int:
    """Write report.html into a run's folder.

    Any run of bench, browse, shell or do is shown step by step. Two bench runs are compared seed by seed.
    """
    from rci_agent.bench.report import write_report
    from rci_agent.cli.scoreboard import show_comparison, show_summary

    report = write_report(run_dir, other_run_dir)
    if report.summary:
        show_summary(report.summary)
        if rival := report.rival:
            labels = report.summary.label, rival.folder.manifest.settings["label"]
            show_comparison(rival.comparison, rival.costs, labels)
    click.echo(report.path)
    return 0
