"""How near two spellings are."""

import unicodedata


def within_edits(first: str, second: str, edits: int) -> bool:
    """Whether so many insertions, deletions, replacements or swaps of neighbours turn one into the other."""
    if abs(len(first) - len(second)) > edits:
        return False
    same = 0
    while same < min(len(first), len(second)) and first[same] == second[same]:
        same += 1
    first, second = first[same:], second[same:]
    if not first or not second:
        return True
    if edits == 0:
        return False
    rests = [(first[1:], second), (first, second[1:]), (first[1:], second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return any(within_edits(*rest, edits - 1) for rest in rests)


def without_accents(word: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFD", word) if not unicodedata.combining(part))
