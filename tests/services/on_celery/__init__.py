"""A package, so that its tests share one Airflow, which stops before the next one starts."""
