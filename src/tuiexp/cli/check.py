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
    from tuiexp.design.strategy import strategy_of

    found = prepare_and_remark([source], settings)[0].checked
    points = counted(len(found.points), "design point")
    click.echo(f"{points} ({describe_plan(found.design)})")
    click.echo(strategy_of(found.design).describe_trials(len(found.points)))
    traces = ", and the traces" if found.design.trace else ""
    click.echo(f"about {size(found.disk)} of results{traces}")
    if fraction := fraction_of(found.design):
        for terms in fraction.aliases(found.design.factor_names):
            click.echo(printable(f"aliased: {' = '.join(terms)}"))
