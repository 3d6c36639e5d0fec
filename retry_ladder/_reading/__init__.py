"""From an exception, a log or a job's output to records. Most of it loads only when a task fails."""
