"""The records of a failure's errors. Nothing here reads or judges one."""

from .chains import MOST_READ, root_positions, with_all_behind, without, wrappers_of
from .error import MOST_ERRORS, UNCLEAR, Error, Evidence, Link, Place, walk_errors
from .matching import ExceptionType, checked_type, covers, ending_without_policy, is_a
