"""Labels that are a slip of the keyboard away from a class."""

import numpy as np

from ssl_mcs.arrays import Ints

# A third label of one spelling is no accident, and a class needs three for others to be its slips.
_LEAST_FOR_A_CLASS = 3
# Short words differ by a letter all the time: cat and car, bill and bell.
_SHORTEST_WORD = 5


def find_misspelt(classes: list[str], sizes: Ints) -> dict[int, int]:
    """Return the likely class of each rare one that differs from it by one keystroke."""
    common = [
        code for code in np.argsort(-sizes, kind="stable") if sizes[code] >= _LEAST_FOR_A_CLASS
    ]
    likely = {}
    for rare in np.flatnonzero(sizes < _LEAST_FOR_A_CLASS).tolist():
        for code in common:
            if is_a_slip(classes[rare].casefold(), classes[code].casefold()):
                likely[rare] = int(code)
                break
    return likely


def is_a_slip(typed: str, meant: str) -> bool:
    """Tell one letter changed, added, dropped or swapped, within a word of some length."""
    start = _n_alike(typed, meant)
    n_after = _n_alike(typed[start:][::-1], meant[start:][::-1])
    wrong = typed[start : len(typed) - n_after]
    right = meant[start : len(meant) - n_after]
    is_swap = len(wrong) == 2 and wrong == right[::-1]
    if not (is_swap or max(len(wrong), len(right)) == 1) or not (wrong + right).isalpha():
        return False
    if not start and not is_swap:  # a first letter is seldom mistyped, and often makes an opposite
        return False
    # Nor is it a slip if the letter is all that marks a kind, as in grade_a or "type B".
    letters_before = _n_leading_letters(meant[:start][::-1])
    return letters_before + _n_leading_letters(meant[start:]) >= _SHORTEST_WORD


def _n_alike(first: str, second: str) -> int:
    """Return for how many letters two texts begin alike."""
    differences = (place for place, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def _n_leading_letters(text: str) -> int:
    return next((place for place, letter in enumerate(text) if not letter.isalpha()), len(text))
