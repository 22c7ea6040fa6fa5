"""How near two spellings are."""

import unicodedata

from rapidfuzz.distance import OSA


def within_edits(first: str, second: str, edits: int) -> bool:
    """Whether so many insertions, deletions, replacements or swaps of neighbours turn one into the other."""
    return OSA.distance(first, second, score_cutoff=edits) <= edits


def without_accents(word: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFD", word) if not unicodedata.combining(part))
