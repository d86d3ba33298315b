"""Draws a short text in block capitals three lines tall, which can be read from the back of a room."""

# Each letter is five rows of dots, from the top. Half blocks put two rows on one line.
_LETTERS = {
    "A": ".#. #.# ### #.# #.#",
    "B": "##. #.# ##. #.# ##.",
    "C": ".## #.. #.. #.. .##",
    "D": "##. #.# #.# #.# ##.",
    "E": "### #.. ##. #.. ###",
    "F": "### #.. ##. #.. #..",
    "G": ".### #... #.## #..# .##.",
    "H": "#.# #.# ### #.# #.#",
    "I": "### .#. .#. .#. ###",
    "J": "..# ..# ..# #.# .#.",
    "K": "#..# #.#. ##.. #.#. #..#",
    "L": "#.. #.. #.. #.. ###",
    "M": "#...# ##.## #.#.# #...# #...#",
    "N": "#..# ##.# #.## #..# #..#",
    "O": ".##. #..# #..# #..# .##.",
    "P": "##. #.# ##. #.. #..",
    "Q": ".##. #..# #..# #.#. .#.#",
    "R": "##. #.# ##. #.# #.#",
    "S": ".## #.. .#. ..# ##.",
    "T": "### .#. .#. .#. .#.",
    "U": "#.# #.# #.# #.# ###",
    "V": "#...# #...# .#.#. .#.#. ..#..",
    "W": "#...# #...# #.#.# ##.## #...#",
    "X": "#.# #.# .#. #.# #.#",
    "Y": "#.# #.# .#. .#. .#.",
    "Z": "### ..# .#. #.. ###",
    "?": "##. ..# .#. ... .#.",
    " ": ".. .. .. .. ..",
}
_BLOCKS = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}


def large_letters(text: str, width: int) -> list[str] | None:
    """Returns the three lines, or None if they would be wider than `width` or a character has no large form."""
    if not set(text.upper()) <= _LETTERS.keys():
        return None
    rows = [".".join(row) for row in zip(*(_LETTERS[letter].split() for letter in text.upper()), strict=True)]
    if not rows or len(rows[0]) > width:
        return None
    rows.append("." * len(rows[0]))
    return ["".join(_BLOCKS[up + low] for up, low in zip(*rows[top : top + 2], strict=True)) for top in (0, 2, 4)]
