"""What every other package needs: argument checks, reprs, drawings and the clock."""

from .arguments import (
    Duration,
    duration,
    number,
    optional_text,
    positive_duration,
    positive_int,
    probability,
    require_function,
    whole_number,
)
from .attributes import attribute, lookup
from .clock import Deadline, run_until, utc_now
from .frozen import Frozen
from .logger import log, quietly
from .on_demand import on_demand
from .spelling import Built, Call, Code, builds, constructor, in_words, seconds, spell
from .tree import Tree, html_table
