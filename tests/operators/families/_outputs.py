"""What a job in a container prints. The servers that stand in for an engine play these back."""

HARMLESS = """\
/app/load.py:4: DeprecationWarning: datetime.datetime.utcnow() is deprecated
Loading orders with timeout=30
processed 12 files
"""
CUT_OFF = f"""\
{HARMLESS}Traceback (most recent call last):
  File "/app/load.py", line 21, in <module>
    with psycopg2.connect(dsn) as database:
         ^^^^^^^^^^^^^^^^^^^^^
  File "/usr/local/lib/python3.11/site-packages/psycopg2/__init__.py", line 135, in connect
    conn = _connect(dsn, connection_factory=connection_factory, **kwasync)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
psycopg2.OperationalError: connection to server at "db" (10.0.3.7), port 5432 failed: Connection refused
\tIs the server running on that host and accepting TCP/IP connections?
"""
MISTYPED = f"""\
{HARMLESS}Traceback (most recent call last):
  File "/app/load.py", line 30, in <module>
    print(len(rowz))
              ^^^^
NameError: name 'rowz' is not defined. Did you mean: 'rows'?
"""
