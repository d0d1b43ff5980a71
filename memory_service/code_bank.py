"""A bank that stores nothing but its constraints, and recalls the nearest word that obeys them."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from learning import Code
from memory_service import arrays, constraints
from memory_service.bank import Bank
from memory_service.batches import converted, listed, name_of
from memory_service.certificates import BankCertificate
from memory_service.errors import InvalidInput, Unusable
from memory_service.kinds.kind import read
from memory_service.results import Candidate, Pattern, Result
from storage import Blob


class CodeBank(Bank):
    @property
    def capacity(self) -> int | None:
        """The exact number of valid words; None where groups overlap."""
        return self._code.count

    def add(self, patterns: Any, ids: Any = None, metadata: Any = None) -> NoReturn:
        raise InvalidInput(
            f"bank {self.name!r} is a code, which its constraints alone define; store bit "
            "patterns in a vector or image bank with the multiplicative rule"
        )

    def certificate(self) -> BankCertificate:
        self._record()
        conditions = self._code.network.certificate().conditions
        return BankCertificate(conditions, count=0, capacity=self.capacity, of_code=True)

    def _recall(
        self, cues: Iterable[Any], masks: Iterable[Any] | None, where: Any, limit: int
    ) -> list[Result]:
        if where:
            raise InvalidInput(
                f"bank {self.name!r} is a code, and has no metadata; leave out where"
            )
        self._record()  # raises if the bank has been deleted
        if isinstance(cues, np.ndarray) and cues.shape == self._shape:
            raise InvalidInput(
                f"the cues have the shape of one word, {cues.shape}; put it in a list"
            )
        items = listed("cues", cues)
        trusted = [None] * len(items) if masks is None else listed("masks", masks, len(items))
        return converted(
            lambda n: self._decide(self._evidence(items[n], trusted[n]), limit),
            range(len(items)),
            lambda n: name_of(items[n], f"cue {n}" if len(items) > 1 else "the cue"),
        )

    def _evidence(self, cue: Any, mask: Any) -> np.ndarray:
        """Bits or scores on a scale of -1 to 1, where 0 has no vote."""
        values, missing = self._flat(cue)
        if mask is not None:
            try:
                distrusted = np.nan_to_num(self._flat(mask)[0]) == 0
            except Unusable as problem:
                raise Unusable(f"has a mask that {problem}") from None
            missing = distrusted if missing is None else missing | distrusted
        evidence = values.astype(np.float64)
        if missing is not None:
            evidence[missing] = 0
        low, high = evidence.min(), evidence.max()
        middle = 0 if low < 0 else 0.5
        evidence -= middle
        evidence /= max(high - middle, middle - low, 1 - middle)
        if missing is not None:
            evidence[missing] = 0
        return evidence

    def _flat(self, item: Any) -> tuple[np.ndarray, np.ndarray | None]:
        if isinstance(item, str) and item and not item.strip("01?"):  # a word as ids spell it
            letters = np.frombuffer(item.encode(), np.uint8)
            item = np.ma.array(letters == ord("1"), mask=letters == ord("?"))
        values, missing, _ = read(item)
        if values.shape not in (self._shape, (math.prod(self._shape),)):
            raise Unusable(f"has shape {values.shape}; give bits or scores of shape {self._shape}")
        return values.ravel(), None if missing is None else missing.ravel()

    def _decide(self, evidence: np.ndarray, limit: int) -> Result:
        status, confidence, words, state, run = self._code.nearest(evidence)
        candidates = []
        for word in words[:limit]:
            id = (self._bits(word) + ord("0")).tobytes().decode()
            candidates.append(
                Candidate(id, float(1 + np.einsum("i,i", evidence, word) / len(word)) / 2)
            )
        bits, original = self._bits(state), None
        if status == "recalled":
            original = Pattern(candidates[0].id, None, Blob(*arrays.pack(bits)))
        energy = run.energy.tolist()
        return Result(
            status,
            confidence,
            candidates,
            original,
            lambda: bits,
            lambda: (evidence * state <= 0).reshape(bits.shape).astype(np.float32),
            run.sweeps,
            energy,
            run.stopped,
            "code",
        )

    def _bits(self, word: np.ndarray) -> np.ndarray:
        return (word > 0).view(np.uint8).reshape(self._shape)

    @property
    def _shape(self) -> tuple[int, ...]:
        assert self._settings.shape
        return self._settings.shape

    @cached_property
    def _code(self) -> Code:
        return constraints.code(self._settings.constraints or (), self._shape)
