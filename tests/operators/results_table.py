"""Results by operator, in Markdown."""

from families import FAIL, RETRY


def results_table(tries):
    """A case whose right answer is to leave it to the task is right without being decided."""
    operators = sorted({one.case.operator for one in tries}, key=str.lower)
    rows = [_row(name, [one for one in tries if one.case.operator == name]) for name in operators]
    head = ["| Operator | Cases | Decided | Right | Wrong FAILs |", "|---|--:|--:|--:|--:|"]
    return "\n".join([*head, *rows, _row("All", tries)])


def _row(name, tries):
    decided = sum(one.action in (RETRY, FAIL) for one in tries)
    right = sum(one.action == one.case.answer for one in tries)
    wrong_fails = sum(one.action == FAIL != one.case.answer for one in tries)
    return f"| {name} | {len(tries)} | {decided} | {right} | {wrong_fails} |"
