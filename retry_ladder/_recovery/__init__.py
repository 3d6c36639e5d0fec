"""An outage in a running Airflow: what is failed now, by cause, and running it again.

`listing` reads each task's last failure and groups them. `roster` finds what a rerun is about, `members` and
`choices` decide, `rerunning` watches, and `changes` acts.
"""

from .choices import Pace
from .deployment import Deployment, NoAnswer
from .listing import listed
from .rerunning import Rerun
from .roster import Roster, UnknownName
from .views import as_json, describe_causes, describe_outcome, describe_plan, how_to_go_on
