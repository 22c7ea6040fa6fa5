"""How a chat uses its words. With no grammar of its language, this is what tells a name from a verb."""

from collections import Counter
from collections.abc import Sequence

from harness.analysis.tuning.places import FIRST_WORD, Place, possible_calls, sighting
from harness.analysis.words import WORD

_LEAST_OPENING_SHARE = 0.25
_LEAST_REQUEST_SHARE = 0.1


class Usage:
    """`uses` counts each word, and `calls` the messages in which a word or sign stands where a name would."""

    def __init__(self, texts: Sequence[str], names: Sequence[str]) -> None:
        self.uses: Counter[str] = Counter()
        for chunk, count in Counter(" ".join(texts).split()).items():
            for word in (chunk,) if chunk.isascii() and chunk.isalnum() else WORD.findall(chunk):
                self.uses[word] += count
        self.calls = Counter(word for text in texts for word in possible_calls(text))
        self._firsts = Counter(first[1] for text in texts if (first := FIRST_WORD.match(text)))
        sightings = (sighting(name, text) for name in names for text in texts if name in text)
        self._requests = Counter(seen.next_word for seen in sightings if seen and seen.place < Place.ASKED)

    def is_request(self, word: str) -> bool:
        """Whether it follows the bot's name, as "translate" does, and so is no other name for it."""
        return self._requests[word] > _LEAST_REQUEST_SHARE * self.calls[word]

    def opens_sentences(self, word: str) -> bool:
        """As "what" does, which may follow a name, and "me" does not, which follows a verb."""
        openings = self._firsts[word] + self._requests[word]
        return bool(word) and openings >= max(1, _LEAST_OPENING_SHARE * self.uses[word])
