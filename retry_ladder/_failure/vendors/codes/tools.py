"""What shells and command-line tools print."""

from ..table import SPECIFIC, Phrases

TABLES = (Phrases('"{}"', SPECIFIC.phrases(permanent=": command not found")),)
