"""Run inside the sandbox: write each tool's cases to a file of JSON lines."""

import json
import sys
from pathlib import Path

from .sandbox import furnish
from .tools import TOOLS

if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    furnish()
    for name in names:
        cases = list(TOOLS[name]())
        failed = [case for case in cases if case.exit_code]
        Path(folder, f"{name}.jsonl").write_text(
            "".join(json.dumps(case._asdict()) + "\n" for case in failed)
        )
        print(f"{name}: {len(failed)} failures")
        for case in cases:
            if not case.exit_code:
                print(f"  did not fail: {case.fault}")
