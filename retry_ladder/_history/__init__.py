"""A deployment's past failures: reading them, and what a policy would have made of them."""

from .calibration import Row, Share, choose, fewest_recoveries, observe, trade_off
from .parallel import parts_of, replay_into
from .records import Filter, PastFailure, Problems, SourceError, Story, stories_of
from .replaying import Replayer
from .report import Report
from .views import page, show, table
