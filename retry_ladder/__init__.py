"""Retry policies for Airflow, composed from small layers with `|`."""

from typing import TYPE_CHECKING

from . import _runtime  # now, as a task that fails may have no file handle left to import with

if TYPE_CHECKING:
    from ._default import default_ladder as default_ladder
    from .combinators import *  # noqa: F403
    from .layers import *  # noqa: F403
    from .policies import *  # noqa: F403
else:
    from . import combinators, layers
    from ._support import on_demand

    _PREBUILT = [
        "ClassifierRetryPolicy",
        "ErrorClassification",
        "LLMRetryPolicy",
        "redact_registered_secrets",
    ]
    _HOMES = {
        **dict.fromkeys(combinators.__all__, ".combinators"),
        **dict.fromkeys(layers.__all__, ".layers"),
        **dict.fromkeys(_PREBUILT, ".policies"),
        "default_ladder": "._default",
    }
    __all__ = sorted(_HOMES)
    __getattr__, __dir__ = on_demand(globals(), **_HOMES)
