"""Rules that are kept in an Airflow Variable, and so change with no deploy."""

from .layer import VariableRules, trying_rules, with_variable_rules
