"""Airflow's Variables."""


def variable(name: str) -> str | None:
    """It may wait on a secrets backend, so call it with a deadline."""
    from airflow.sdk import Variable

    value = Variable.get(name, default=None)
    return None if value is None else str(value)
