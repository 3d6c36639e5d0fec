"""Printing figures against their targets."""


def table(header, rows):
    """Print Markdown from pairs of cells and whether they meet their target. True if all do."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for cells, is_met in rows:
        print(f"| {' | '.join(map(str, cells))}{'' if is_met else ' (short of the target)'} |")
    print(flush=True)
    return all(is_met for _, is_met in rows)
