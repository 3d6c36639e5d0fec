"""Java's exceptions, and those of Spark and Hadoop."""

from ..table import SPECIFIC, Names

TABLES = (Names("{}", SPECIFIC.codes(permanent="ClassNotFoundException NoSuchMethodError")),)
