"""Retry policies for Airflow, composed from small layers with `|`."""

from typing import TYPE_CHECKING

from ._default import default_ladder as default_ladder
from .layers import *  # noqa: F403

if TYPE_CHECKING:
    from .combinators import *  # noqa: F403
    from .policies import *  # noqa: F403
else:
    from . import _runtime, combinators, layers, policies

    __all__ = sorted({"default_ladder", *combinators.__all__, *layers.__all__, *policies.__all__})

    # A star import would also load the names that wait until they are used, and with one of them pydantic.
    for _module in (combinators, policies):
        globals().update({name: value for name, value in vars(_module).items() if name in _module.__all__})

    def __getattr__(name: str) -> object:
        for module in (combinators, policies):
            if name in module.__all__:
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
