"""What a policy must have been shown of dags/printing.py, however its tasks were run."""

import json
from pathlib import Path

from retry_ladder import TaskFailure, default_ladder

DAG_FILE = Path(__file__).with_name("dags") / "printing.py"


def shown(home, task_id, try_number=1):
    return json.loads((home / f"{task_id}.{try_number}.json").read_text())


def check_output(home):
    for number in (1, 2):
        lines = shown(home, "every_channel", number)["output"].splitlines()
        printed = [f"printed in try {number}", "written to stderr", "from a child", "with no line break"]
        assert sorted(lines) == sorted([*printed, "logged", "on two lines"])
    flood = shown(home, "flood")["output"]
    assert flood.endswith("row 19998 of a long export\nrow 19999 of a long export")
    assert len(flood) <= 64 * 1024
    child = shown(home, "flooding_child")
    assert "row 20000 of a long export" in child["output"]
    assert "psql: error: Connection refused" in child["output"]
    assert "ConnectionResetError" in shown(home, "logged_traceback")["reason"]
    bash = shown(home, "bash")
    assert (bash["operator"], bash["exit_code"]) == ("BashOperator", 1)
    assert bash["output"].startswith("Traceback")
    assert "in: NameError: name 'rows' is not defined; a name in the code is wrong" in bash["reason"]
    assert shown(home, "deferring")["output"] == "before the deferral\nafter the deferral"


def check_logs_read_the_same(home):
    logs = list(home.glob("logs/dag_id=printing/*/*/attempt=1.log"))
    assert len(logs) == 6
    for path in logs:
        live, read = shown(home, path.parent.name.partition("=")[2]), TaskFailure.from_text(path.read_text())
        assert read.output[-20_000:] == live["output"][-20_000:]
        assert default_ladder()(read).map(lambda decision: decision.reason).value_or(None) == live["reason"]
