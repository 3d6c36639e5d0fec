"""State that outlives a try. Each try is a fresh process, often on another machine."""

from .keys import digest, identity, is_unsure
from .redis import RedisStore
from .session import Session, StoreLost
from .sqlite import LocalStore
from .store import PATIENCE_SECONDS, EmptyStore, MemoryStore, Store, Write, checked_store
from .task_memory import LONGEST_STATE_WAIT, Execution, TaskMemory
