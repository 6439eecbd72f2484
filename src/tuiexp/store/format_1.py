"""What a run folder of format 1 leaves unsaid: the rivals that its release chose."""

from tuiexp.design.model import Design, Factor, Roles
from tuiexp.design.roles import assign_roles, holds_files, names_rivals


def saved_roles(design: Design) -> Roles:
    """The roles of a format-1 run, which has no file of roles."""
    rivals, x = rivals_factor(design), _x(design)
    if rivals and not (design.checks.agree or design.stop.decided):
        factor = design.factor(rivals)
        if factor.numeric and rivals == x and len(factor.levels) > 3:
            rivals = None  # sizes along the x axis got no verdict
    return Roles((rivals,) if rivals else (), assign_roles(design).instances)


def rivals_factor(design: Design) -> str | None:
    """The factor whose levels format 1 compares, which its stopping rule depends on."""
    if named := design.outputs.compare or design.outputs.series:
        return named
    x = _x(design)

    def unlikeliness(factor: Factor) -> tuple[bool | int, ...]:
        kind = holds_files(factor), not names_rivals(factor), factor.numeric
        return *kind, factor.name == x, len(factor.levels)

    return min(design.varied, key=unlikeliness).name if design.varied else None


def _x(design: Design) -> str | None:
    if design.outputs.x or not design.varied:
        return design.outputs.x
    files = [factor for factor in design.varied if holds_files(factor)]
    if files and all(not f.numeric or len(f.levels) <= 4 for f in design.varied):
        return files[0].name
    return max(design.varied, key=lambda f: (f.numeric, not names_rivals(f), len(f.levels))).name
