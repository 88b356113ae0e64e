"""Results kept by the content of their arguments. Forgetting one costs time and changes no answer."""

import hashlib
import io
import pickle
from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from xlmodel.inputs.problems import InputError

Compute = TypeVar("Compute", bound=Callable[..., Any])


def remembered(most: int) -> Callable[[Compute], Compute]:
    """Like `lru_cache`, but 1, TRUE and 100% are three keys, lists may be arguments, and refusals are kept too."""

    def decorate(compute: Compute) -> Compute:
        kept: OrderedDict[bytes, Any] = OrderedDict()

        @wraps(compute)
        def recall(*arguments: Any) -> Any:
            key = _fingerprint(arguments)
            if key not in kept:
                try:
                    kept[key] = compute(*arguments)
                except InputError as error:
                    kept[key] = InputError(error.problems)
                if len(kept) > most:
                    kept.popitem(last=False)
            kept.move_to_end(key)
            if isinstance(kept[key], InputError):
                raise InputError(kept[key].problems)
            return kept[key]

        return cast(Compute, recall)

    return decorate


def _fingerprint(value: object) -> bytes:
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer)
    pickler.fast = True  # Or the bytes would depend on which equal parts are one object.
    pickler.dump(value)
    return hashlib.sha256(buffer.getvalue()).digest()
