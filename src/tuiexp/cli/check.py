"""tuiexp check"""

import click

from tuiexp.cli.designs import prepare_and_remark, set_option
from tuiexp.cli.group import complete_design
from tuiexp.text import counted, printable, size


@click.command("check")
@click.argument("source", metavar="DESIGN", shell_complete=complete_design)
@set_option
def command(source: str, settings: tuple[str, ...]) -> None:
    """List a design's problems, or count its points and trials.

    None of the design's code is run.
    """
    from tuiexp.design.points import describe_plan, fraction_of

    found = prepare_and_remark([source], settings)[0].checked
    points = counted(len(found.points), "design point")
    click.echo(f"{points} ({describe_plan(found.design)})")
    design, trials = found.design, counted(found.trials, "trial")
    if design.tuned:
        click.echo(f"up to {trials}: {design.budget:,} for the search, and the rest to confirm")
    elif design.steered or design.stop.goal:
        click.echo(f"up to {design.trials:,} trials per point; the run decides how many")
    else:
        click.echo(f"{trials} ({design.trials:,} per point)")
    click.echo(f"about {size(found.disk)} of results")
    if fraction := fraction_of(found.design):
        for terms in fraction.aliases(found.design.factor_names):
            click.echo(printable(f"aliased: {' = '.join(terms)}"))
