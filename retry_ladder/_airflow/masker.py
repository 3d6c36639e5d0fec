"""The secrets that Airflow was told of."""

import re
import sys
from importlib import import_module
from operator import itemgetter

_MASKER = "airflow.sdk._shared.secrets_masker"
_ESCAPE = re.compile(r"(?s)\\(.)")


def register_secret(value: str) -> None:
    from airflow.sdk.log import mask_secret

    mask_secret(value)


def registered_secrets() -> frozenset[str]:
    """Airflow has no public way to list them. If it moves its masker this raises, and nothing is sent."""
    sdk = sys.modules.get(_MASKER) or ("airflow.sdk" in sys.modules and import_module(_MASKER))
    core = sys.modules.get("airflow._shared.secrets_masker")  # a second copy, used under dag.test()
    patterns = [held for module in (sdk, core) if module for held in tuple(module._secrets_masker().patterns)]
    return frozenset(_ESCAPE.sub(itemgetter(1), pattern) for pattern in set(patterns))
