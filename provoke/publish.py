"""From what the tools printed to the files that are committed."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from retry_ladder._failure import UNCLEAR, root_positions
from retry_ladder._failure.job_errors import JobError
from retry_ladder._knowledge.model import features
from retry_ladder._redaction import without_colours
from retry_ladder._training.examples import Example, read_outputs
from retry_ladder.layers._categories import should_retry

from .tools import HELD_OUT, TAUGHT

ROOT = Path(__file__).parents[1]
OUTPUTS = ROOT / "benchmarks" / "outputs"
_PLACES = {
    rf"{re.escape(str(ROOT))}/\.venv(?:/operators)?": "/opt/venv",
    re.escape(str(ROOT)): "/opt/project",
    re.escape(str(Path.home())) + r"(?=/\.)": "/srv/home",
    re.escape(sys.base_prefix) + r"(?=/(?:lib|bin)/python)": "/usr/local",
}
_JVM_FRAMES = r"(?m)((?:^\tat .*\n){2})(?:^\tat .*\n)+"
_PYTHON_FRAME = r'(?:^  File ".*\n(?:^    .*\n)*)'
_LONGEST_LINE = 1500


def trimmed(output: str) -> str:
    """Without colour codes, as in `TaskFailure.output`, or this machine's paths, or most stack frames."""
    output = without_colours(output)
    for place, stand_in in _PLACES.items():
        output = re.sub(place, stand_in, output)
    output = re.sub(_JVM_FRAMES, r"\1", output)
    output = re.sub(rf"(?m)({_PYTHON_FRAME}){_PYTHON_FRAME}+({_PYTHON_FRAME})", r"\1\2", output)
    return "\n".join(line[:_LONGEST_LINE] for line in output.split("\n"))


def write_outputs(raw: Path) -> None:
    for path in raw.glob("*.jsonl"):
        cases = map(json.loads, path.read_text().splitlines())
        folder = OUTPUTS / ("held_out" if path.stem in HELD_OUT else "")
        folder.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(case | {"output": trimmed(case["output"])}) + "\n" for case in cases)
        (folder / path.name).write_text("".join(lines))


def write_corpus() -> None:
    rows = [row for tool in TAUGHT for row in _rows(list(read_outputs(OUTPUTS / f"{tool}.jsonl")))]
    (ROOT / "retry_ladder/_training/corpus/provoked_tools.tsv").write_text("".join(rows))
    print(f"Wrote {len(rows)} corpus rows. Now run make train")


def _rows(examples: list[Example]) -> Iterator[str]:
    """Each distinct error once. One that transient and permanent faults both gave tells nothing."""
    alike = defaultdict(list)
    for example in examples:
        for text in _judged(example):
            alike[frozenset(features(text))].append((example, text))
    for (example, text), *others in alike.values():
        is_mixed = any(should_retry(other.label) != should_retry(example.label) for other, _ in others)
        error = text.replace("\t", " ").replace("\r", "").replace("\n", "\\n")
        yield f"{example.library}\t{UNCLEAR if is_mixed else example.label}\t{error}\n"


def _judged(example: Example) -> Iterator[str]:
    """What the classifier is given for this output."""
    assessment = example.failure._assessment
    errors = assessment.errors
    for root in root_positions(errors):
        error = errors[root]
        if isinstance(error, JobError) and not (error.category or error._place.only_handled):
            yield assessment.chain_text(root, with_names=True)
