"""Make the tools fail, then rebuild the corpus rows and the outputs that `make accuracy` reads."""

import argparse
import tempfile
from pathlib import Path

from .publish import write_corpus, write_outputs
from .sandbox import run_inside
from .tools import TOOLS

parser = argparse.ArgumentParser("python -m provoke", description=__doc__)
parser.add_argument("tools", nargs="*", metavar="tool", help=f"all by default: {', '.join(TOOLS)}")
parser.add_argument("--raw", type=Path, help="a folder in which to keep the untrimmed outputs")
parser.add_argument("--no-run", action="store_true", help="only rebuild, as after a change to the finder")
arguments = parser.parse_args()
if unknown := set(arguments.tools) - set(TOOLS):
    parser.error(f"no such tool: {', '.join(sorted(unknown))}")

with tempfile.TemporaryDirectory() as scratch:
    raw = (arguments.raw or Path(scratch)).resolve()
    raw.mkdir(parents=True, exist_ok=True)
    if not arguments.no_run:
        run_inside("-m", "provoke.capture", str(raw), *(arguments.tools or TOOLS))
    write_outputs(raw)
write_corpus()
