"""Everything in the algebra that touches the outside: Airflow, the clock and threads."""
