"""What a ladder may say of a failure outside the try: to Airflow, callbacks, stores and metrics."""

from .text import AuthorsText, Outward, authors_text
from .unquoted import without_quotes
