"""A task's run history, as each release has stored it."""

from pathlib import Path

from many_runs import MISSING, Task

from retry_ladder import default_ladder


def test_format_1_still_holds():
    seen = []
    task = Task((lambda failure: seen.append(failure.earlier_runs)) | default_ladder())
    task.ledger.stored = Path(__file__).with_name("run_history_1.json").read_text()
    for run_id, state in {"zero": "success", "first": "failed", "second": "failed"}.items():
        task.ledger.set_state(run_id, state)
    task.now = task.now.replace(hour=1)
    assert task.fails("fourth")
    assert not task.fails("fifth", error=MISSING)
    assert (seen[0].same_error, seen[0].retries_failed_on_it) == (2, True)
    assert (seen[1].recovered_from_it, seen[1].recovered_from_missing_input) == (True, True)
