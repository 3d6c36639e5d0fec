"""Each tool is a function that yields its failures. Its name is its library in the corpus."""

from .clients import aws, curl, docker, git, kubernetes, pip, rsync, ssh, wget
from .dbt import dbt
from .held_out import lftp, node, perl, php, r, rclone, redis, ruby, sqlite
from .jvm import java, jdbc, spark
from .scripts import python, scripts
from .shell import archives, bash, jq
from .sql import mysql, postgres

_TAUGHT = (bash, archives, jq, curl, wget, git, pip, aws, kubernetes, docker, ssh, rsync, postgres, mysql)
TAUGHT = {tool.__name__: tool for tool in (*_TAUGHT, python, java, jdbc, spark, dbt)}
# These give no corpus rows and no rows of a table, so they show how a tool that nobody thought of fares.
HELD_OUT = {tool.__name__: tool for tool in (lftp, node, perl, php, r, rclone, redis, ruby, sqlite)}
TOOLS = TAUGHT | HELD_OUT | {"scripts": scripts}
