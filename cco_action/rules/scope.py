"""forbidden_path, route_output_denied and outside_allowed: the limits of a task, route or contract."""

from collections.abc import Iterator

from cco_action.policy.patterns import Pattern, PatternList
from cco_action.rules.context import Case, Hit, every_edit


def forbidden_files(case: Case) -> Iterator[Hit]:
    if case.scope.forbidden_files:
        found = case.scope.forbidden_files.select(case.change.paths)
        yield from every_edit(case, "forbidden_path", found, "This path is in forbidden_files.")


def route_outputs(case: Case) -> Iterator[Hit]:
    route = case.scope.route
    if route:
        message = f"This path is outside the allowed_outputs of the route {route.name}."
        yield from outside(case, "route_output_denied", route.allowed_outputs, message, route.source)


def allowed_files(case: Case) -> Iterator[Hit]:
    if case.scope.allowed_files:
        yield from outside(
            case, "outside_allowed", case.scope.allowed_files, "This path is outside allowed_files."
        )


def outside(case: Case, kind: str, allowed: PatternList, message: str, source: str = "") -> Iterator[Hit]:
    texts = allowed.texts
    shown = ", ".join(texts[:6]) + (f" and {len(texts) - 6} more" if len(texts) > 6 else "")
    rule = Pattern(
        f"only {shown}" if texts else "nothing is allowed", allowed.patterns[0].source if texts else source
    )
    return every_edit(case, kind, dict.fromkeys(allowed.outside(case.change.paths), rule), message)
