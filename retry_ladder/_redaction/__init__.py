"""Finding secrets in text: those that Airflow was told of, and those that only look like one."""

from .bounds import CUT, DEFAULT_LIMIT, LONGEST, MARGIN, bounded, excerpt, keep_end, keep_start
from .colours import without_colours
from .reduction import VOCABULARY, Known, only_known
from .registered import SHORTEST_SECRET
from .text import REASON_LIMIT, RedactionRule, clip, redact, redact_line, redact_registered_secrets
