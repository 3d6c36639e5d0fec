"""A deployment's past failures: reading them, and what a policy would have made of them."""

from .archive import Archive
from .attempts import TaskFacts
from .calibration import Share, TradeOff, choose, fewest_recoveries, observe, trade_off
from .cautions import unknown_in_words
from .client import BAD_ANSWER, Address, Client, Refused, address_of, brief, status_of
from .columns import COLUMNS
from .events import POLICY_DECIDED, TOLD_TO_STOP, Ending, Event, ending
from .given_log import GivenLog, read_given
from .locations import page_of
from .moments import moment
from .parallel import parts_of, replay_into
from .past_context import as_it_was
from .records import (
    Filter,
    Instance,
    Layout,
    PastFailure,
    Problems,
    SourceError,
    TaskHistory,
    Waste,
    histories_of,
)
from .replaying import Replayer
from .report import Report
from .rules_trial import with_and_without
from .suggestions import Advised
from .tables import counted
from .try_logs import read_try
from .views import page, show, table
