"""Rules that are kept in an Airflow Variable, and so change with no deploy."""

from .layer import reads_the_variable, trying_rules, with_variable_rules
