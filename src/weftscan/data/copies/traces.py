"""What is kept of each image so that its copies can be found: in this run, and in later ones."""

from base64 import b64decode, b64encode
from typing import NamedTuple, Self

import numpy as np

from weftscan.data.copies import signatures
from weftscan.data.copies.grain import Picture
from weftscan.data.copies.landmarks import LANDMARK, Landmarks, find_landmarks
from weftscan.imaging.arrays import Pixels

MOST_LANDMARKS = 20_000_000  # of a whole set, at 24 bytes each
REMEMBERED = 16  # landmarks of an image that the history of splits keeps
_SIGNS = b"._"  # for + and /, as a spreadsheet takes + for a formula
_BLANK = bytes(signatures.BYTES)


class Trace(NamedTuple):
    signature: bytes | None
    landmarks: Landmarks

    @classmethod
    def of(cls, pixels: Pixels) -> Self:
        """The trace of an 8-bit image."""
        return cls(signatures.signature(pixels), find_landmarks(Picture.of(pixels)))

    def as_text(self) -> str:
        """The signature and the codes of the best landmarks, in base64."""
        best = self.landmarks[:REMEMBERED]
        codes = np.column_stack([best["even"], best["odd"]]).tobytes()
        return b64encode((self.signature or _BLANK) + codes, _SIGNS).decode()

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read what `as_text` gave. Anything else raises ValueError."""
        content = b64decode(text, _SIGNS, validate=True)
        codes = np.frombuffer(content, np.uint64, offset=signatures.BYTES).reshape(-1, 2)
        landmarks = np.zeros(len(codes), LANDMARK)
        landmarks["even"], landmarks["odd"] = codes.T
        signature = content[: signatures.BYTES]
        return cls(None if signature == _BLANK else signature, landmarks)


class Traces:
    """Many images' traces. Their landmarks lie in one block, which is searched without a copy."""

    def __init__(self, expected: int) -> None:
        self.signatures: list[bytes | None] = []
        self.starts = [0]  # of each image's landmarks, and then of the next to come
        self._block = bytearray()
        self._most = MOST_LANDMARKS // max(expected, 1)

    def __len__(self) -> int:
        return len(self.signatures)

    def __getitem__(self, index: int) -> Trace:
        start, end = self.starts[index : index + 2]
        return Trace(self.signatures[index], self.landmarks[start:end].copy())

    def append(self, trace: Trace) -> None:
        self.signatures.append(trace.signature)
        self._block += trace.landmarks[: self._most].tobytes()
        self.starts.append(len(self._block) // LANDMARK.itemsize)

    @property
    def landmarks(self) -> Landmarks:
        return np.frombuffer(self._block, LANDMARK)
