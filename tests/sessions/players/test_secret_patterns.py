"""The quick search for the words that introduce a secret must miss none of them."""

import pytest

from banco.sessions.players.secret_patterns import _NAMES, without_tokens

VALUE = "q7Zr2Lm9Xc4Vb8Nk1Td5"
NAMES = [name.replace("[ _-]?", " ").replace("[_-]", "my_").rstrip("?") for name in _NAMES.split("|")]
INTRODUCTIONS = ["Bearer ", "Basic ", *(f"{name}: " for name in ("password", "passwd", "passphrase", *NAMES))]


@pytest.mark.parametrize("words", INTRODUCTIONS)
def test_each_introduction_alone_hides_its_secret(words):
    for spelled in (words.lower(), words.upper()):
        assert without_tokens(spelled + VALUE, "X") == spelled + "X"
