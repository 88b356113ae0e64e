"""Value a subscription business from its customer counts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xlmodel.api.backtesting import backtest as backtest
    from xlmodel.api.batching import batch as batch
    from xlmodel.api.books import new as new
    from xlmodel.api.books import refit as refit
    from xlmodel.api.bootstrapping import bootstrap as bootstrap
    from xlmodel.api.committee import what_changed as what_changed
    from xlmodel.api.fitting import fit as fit
    from xlmodel.api.tenure import fit_tenure as fit_tenure
    from xlmodel.api.valuing import value as value
    from xlmodel.inputs.problems import InputError as InputError

# Each is imported when first used, since start-up is part of every command and button press.
_HOMES = {
    "InputError": "inputs.problems",
    "backtest": "api.backtesting",
    "batch": "api.batching",
    "bootstrap": "api.bootstrapping",
    "fit": "api.fitting",
    "fit_tenure": "api.tenure",
    "new": "api.books",
    "refit": "api.books",
    "value": "api.valuing",
    "what_changed": "api.committee",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'xlmodel' has no attribute {name!r}")
    return getattr(import_module(f"xlmodel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
