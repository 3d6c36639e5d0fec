"""Reading a task's log, or any part of one that was pasted. A task that succeeds never loads this."""

from .reading import Reading, output_in, read_events, read_log
