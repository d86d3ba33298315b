"""Keeps recent parts of the sessions' pages. The sessions of one task mostly read and draw the same things."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")
_KEPT = 1024
_MISSING: Any = object()
_recent: OrderedDict[Hashable, Any] = OrderedDict()


def once(*key: Hashable, caller: Callable[[], T]) -> T:
    """Returns what `caller` gives, or gave lately for the same key. The key must hold everything that it reads.

    In a template, `{% call once(…) %}` passes its body as `caller`.
    """
    value: T = _recent.pop(key, _MISSING)
    if value is _MISSING:
        value = caller()
    _recent[key] = value
    if len(_recent) > _KEPT:
        _recent.popitem(last=False)
    return value
