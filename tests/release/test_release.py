"""A program written against the release and its manual keeps working."""

import json
from pathlib import Path

import pytest

from tests.release import offer

PINNED = json.loads(Path(__file__).with_name("offered.json").read_bytes())


def breaks(then, now):
    for name, facts in then.items():
        if name not in now:
            yield f"{name}: gone"
            continue
        yield from (f"{name}: lost {fact}" for fact in facts if fact not in now[name] and not fact.startswith("needs "))
        yield from (f"{name}: now {fact}" for fact in now[name] if fact not in facts and fact.startswith("needs "))


@pytest.mark.slow
@pytest.mark.parametrize("section", PINNED)
def test_all_that_the_release_offered_is_still_offered(section, tmp_path):
    found = list(breaks(PINNED[section], getattr(offer, section)(tmp_path)))
    assert not found, "\n".join(found)


def released(task, seed=0, *, db=None): ...


@pytest.mark.parametrize(
    ("later", "told"),
    [
        (lambda task="M1", seed=0, level=1, db=None, *, more=None: None, []),
        (lambda task, *, db=None: None, ["lost 1:seed", "lost seed", "lost seed=0"]),
        (lambda task, level=1, seed=0, *, db=None: None, ["lost 1:seed"]),
        (lambda task, seed=1, *, db=None: None, ["lost seed=0"]),
        (lambda task, /, seed=0, *, db=None: None, ["lost task"]),
        (lambda task, seed=0, *, db=None, level: None, ["now needs level"]),
    ],
)
def test_a_signature_may_only_grow(later, told):
    found = breaks({"f": offer.signature(released)}, {"f": offer.signature(later)})
    assert list(found) == [f"f: {what}" for what in told]
