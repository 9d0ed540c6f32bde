"""`rci report`."""

from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("report")
@click.argument("run_dirs", metavar="RUN_DIR...", type=FOLDER, nargs=-1, required=True)
def command(run_dirs: tuple[Path, ...]) -> int:
    """Write report.html into the first folder.

    Any run of bench, browse, shell or do is shown step by step. Several bench runs, or a folder of them, are
    compared seed by seed.
    """
    from rci_agent.bench.report import write_report
    from rci_agent.cli.scoreboard import show_comparison, show_lineup, show_summary

    report = write_report(*run_dirs)
    if report.lineup and not report.rival:
        show_lineup(report.lineup)
    elif report.summary:
        show_summary(report.summary)
        if rival := report.rival:
            labels = report.summary.label, rival.folder.manifest.settings["label"]
            show_comparison(rival.comparison, rival.costs, labels)
            assert report.lineup
            show_lineup(report.lineup)
    click.echo(report.path)
    return 0
