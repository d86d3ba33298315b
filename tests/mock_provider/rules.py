"""Checks and marks that the three APIs share."""

import hashlib
import json
import re

HOLD = object()
"""Marks the point of a stream between its content and its stop reason."""


class Rejected(Exception):
    """The real API would answer 400."""


def need(condition, why):
    if not condition:
        raise Rejected(why)


def sign(*parts):
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def check_name(name):
    need(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), f"bad tool name {name!r}")


def check_keys(value, allowed):
    unknown = set(value) - set(allowed.split())
    need(not unknown, f"unknown fields {sorted(unknown)}")


def read_arguments(text):
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    need(isinstance(value, dict), "arguments are not a JSON object")
    return value


class Ledger:
    """Pairs each call in a history with its result."""

    def __init__(self, request, longest_id):
        self.request = request
        self.pattern = rf"[A-Za-z0-9_-]{{1,{longest_id}}}"
        self.seen = set()
        self.open = set()

    def call(self, call_id, name, args):
        need(re.fullmatch(self.pattern, call_id) or call_id in self.request.issued, f"bad call id {call_id!r}")
        need(call_id not in self.seen, f"duplicate call id {call_id!r}")
        need(isinstance(args, dict), "arguments are not a JSON object")
        check_name(name)
        self.seen.add(call_id)
        self.open.add(call_id)
        self.request.calls.append((name, args))

    def result(self, call_id, text):
        need(call_id in self.open, f"result with no call: {call_id!r}")
        need(isinstance(text, str), "a result must be text")
        self.open.remove(call_id)
        self.request.results.append(text)

    def settled(self):
        need(not self.open, f"call with no result: {sorted(self.open)}")
