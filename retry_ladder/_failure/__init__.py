"""The facts of one failed try, and the readers that find them in an exception or in text."""

from .brief import brief_message, brief_traceback, own_names, telling_output
from .cause import MOST_READ, cause_text, must_not_fail, quoted, root_causes, with_quote, wrappers_of
from .diagnosis import JobError, Wrapper
from .error import Error
from .exceptions import describe_crash, message_of
from .in_flight import left_nothing_running
from .kinds import is_certain, may_be_late
from .look_alikes import fingerprint, without_quotes
from .matching import ExceptionType, checked_type, covers, ending_without_policy, is_a
from .preparation import Preparation
from .proof import proof_in
from .record import DEFAULT_DELAY_CAP, TaskFailure
from .vendors.places import RETRYABLE_WORDS
from .vendors.table import DECISIVE, GENERAL, SPECIFIC, UNCLEAR, Finding, vendor_findings, vendor_wording
