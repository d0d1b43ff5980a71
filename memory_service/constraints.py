"""The constraints of a code bank, from users' words to groups of bits.

Each is a sentence or a mapping. The mapping is what is saved: `exactly` k ones, or the `distance` k
`from` a word; in all bits, in those `of` a list, or `in_each` group.
"""

import math
import re
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from learning import Code, LearningError
from memory_service import limits
from memory_service.errors import InvalidInput, TooLarge, Unusable, about

Constraint = dict[str, Any]

_EXAMPLES = (
    'write it like "exactly 2 of 5", "3 bits away from 01101", "exactly 1 of bits 0, 3, 5-9", '
    '"exactly 2 in each group of 5" or "exactly 1 in each row"'
)
_EXACTLY = r"(?:exactly )?(\d{1,9})(?: bits?| ones?)?"


def checked(given: Any, shape: tuple[int, ...] | None) -> tuple[list[Constraint], tuple[int, ...]]:
    """The constraints as they are saved, and the shape of a word, which they may imply."""
    entries = [given] if isinstance(given, str | Mapping) else given
    if not isinstance(entries, Sequence) or not entries:
        raise InvalidInput(f"a code bank needs a list of constraints; {_EXAMPLES}")
    if len(entries) > limits.CONSTRAINTS:
        raise TooLarge(f'there are over {limits.CONSTRAINTS:,} constraints; join them by "in_each"')
    constraints = []
    for entry in entries:
        with about(f"constraint {entry!r:.80}"):
            constraints.append(_plain(_from_words(entry) if isinstance(entry, str) else entry))
    shape = shape or _implied_shape(constraints)
    try:
        code(constraints, shape, names=entries).check_consistent()
    except LearningError as error:
        raise InvalidInput(str(error)) from None
    return constraints, shape


def code(constraints: Sequence[Constraint], shape: tuple[int, ...], names: Any = None) -> Code:
    bits = math.prod(shape)
    blocks, distances, size = [], [], 0
    distinct = {repr(constraint): (n, constraint) for n, constraint in enumerate(constraints)}
    for n, constraint in distinct.values():
        with about(f"constraint {(names or constraints)[n]!r:.80}"):
            members, sizes = _groups(constraint, shape)
            if (size := size + len(members)) > limits.WORKING_VALUES:
                raise Unusable(
                    f"brings the groups to over {limits.WORKING_VALUES:,} bits; use fewer", TooLarge
                )
            k = constraint["distance" if "from" in constraint else "exactly"]
            if not 0 <= k <= sizes.min():
                raise Unusable(f"asks for {k} of {sizes.min()} bits; ask for 0 to {sizes.min()}")
            reference = _reference(constraint.get("from"), bits, members)
            block = sparse.csr_array(
                (reference, members, np.r_[0, np.cumsum(sizes)]), (len(sizes), bits)
            )
            block.sum_duplicates()
            if block.nnz < len(members):
                raise Unusable("names a bit twice in one group; name each once")
        blocks.append(block)
        distances.append(np.full(len(sizes), k))
    return Code(sparse.vstack(blocks, "csr"), np.concatenate(distances))


def _from_words(text: str) -> Constraint:
    words = " ".join(text.lower().replace("-of-", " of ").split()).rstrip(".")
    if match := re.fullmatch(
        rf"{_EXACTLY}(?: (?:out )?of (?:these )?(\d{{1,9}})(?: bits)?)?", words
    ):
        return {"exactly": int(match[1])} | ({"of": int(match[2])} if match[2] else {})
    if match := re.fullmatch(rf"{_EXACTLY} (?:away )?from ([01 ]+)", words):
        return {"distance": int(match[1]), "from": match[2].replace(" ", "")}
    if match := re.fullmatch(
        rf"{_EXACTLY} (?:in each|per) (row|column|group of (\d{{1,9}}))", words
    ):
        return {"exactly": int(match[1]), "in_each": int(match[3]) if match[3] else match[2]}
    if match := re.fullmatch(
        rf"{_EXACTLY} of bits ((?:\d{{1,8}}(?:-\d{{1,8}})?(?:, ?| |$))+)", words
    ):
        spans = [range(int(a), int(b or a) + 1) for a, b in re.findall(r"(\d+)-?(\d*)", match[2])]
        if all(spans) and sum(map(len, spans)) <= limits.WORKING_VALUES:
            return {"exactly": int(match[1]), "of": [bit for span in spans for bit in span]}
    raise Unusable(f"is not understood; {_EXAMPLES}")


def _plain(given: Any) -> Constraint:
    """A mapping with only JSON's types, and the word as a string."""
    keys = set(given) if isinstance(given, Mapping) else set()
    if keys - {"of"} not in _COUNTS and keys - {"in_each"} not in _COUNTS:
        raise Unusable(
            'is not understood; give a sentence, {"exactly": k} or {"distance": k, "from": word}, '
            'with "of" or "in_each" for groups'
        )
    plain = {key: _whole_numbers(key, value) for key, value in given.items() if key != "from"}
    if "from" in given:
        word = given["from"]
        if not isinstance(word, str):
            word = "".join(map(str, np.ravel(np.asarray(word, object)).tolist()))
            for spelling, bit in ("-1", "0"), (".0", ""), ("False", "0"), ("True", "1"):
                word = word.replace(spelling, bit)
        if not re.fullmatch("[01]+", word):
            raise Unusable("has a word that is not bits; give 0s and 1s")
        plain["from"] = word
    return plain


_COUNTS = {"exactly"}, {"distance", "from"}


def _whole_numbers(key: str, value: Any) -> Any:
    """One number; or for `of` a list of them; or for `in_each` lists, "row" or "column"."""

    def nested(part: Any, depth: int) -> Any:
        if depth and isinstance(part, Sequence | np.ndarray) and np.ndim(part[:0]) and len(part):
            return [nested(item, depth - 1) for item in part]
        if depth or not isinstance(part, Integral) or abs(int(part)) >= 2**31:
            forms = {"of": " or a list of bits", "in_each": ', lists of bits, "row" or "column"'}
            raise Unusable(f"has {part!r:.40} under {key}; give a whole number{forms.get(key, '')}")
        return int(part)

    if key == "in_each" and isinstance(value, str) and value in ("row", "column"):
        return value
    return nested(value, 0 if isinstance(value, Integral) else {"of": 1, "in_each": 2}.get(key, 0))


def _implied_shape(constraints: list[Constraint]) -> tuple[int, ...]:
    lengths, reach = [], 0
    for constraint in constraints:
        groups = constraint.get("in_each", [constraint.get("of")])
        if "from" in constraint:
            lengths.append(len(constraint["from"]))
        if isinstance(constraint.get("of"), int):
            lengths.append(constraint["of"])
        elif isinstance(groups, list) and groups[0]:
            reach = max(reach, 1 + max(map(max, groups)))
    length = lengths[0] if lengths else reach
    if not 0 < length <= limits.WORKING_VALUES:
        raise InvalidInput(
            f"the constraints give words no length from 1 to {limits.WORKING_VALUES:,}; give a "
            "shape, such as (20,), or (8, 8) for rows and columns"
        )
    return (length,)


def _groups(constraint: Constraint, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The bits of all groups in a row, and each group's size."""
    bits = math.prod(shape)
    of = constraint.get("of", bits)
    if isinstance(of, int) and of != bits:
        raise Unusable(
            f"is for {of} bits, but words have {bits}; make them agree, or list its bits"
        )
    groups = constraint.get("in_each", [of] if isinstance(of, list) else bits)
    if isinstance(groups, list):
        members = np.concatenate(groups)
        if (outside := members[(members < 0) | (members >= bits)]).size:
            raise Unusable(f"names bit {outside[0]}; bits are counted from 0 to {bits - 1}")
        return members, np.array(list(map(len, groups)))
    if isinstance(groups, str):
        if len(shape) != 2:
            raise Unusable("needs rows and columns; give a shape such as (8, 8)")
        grid = np.arange(bits).reshape(shape)
        grid = grid if groups == "row" else grid.T
        return grid.ravel(), np.full(len(grid), grid.shape[1])
    if groups < 1 or bits % groups:
        raise Unusable(f"has groups of {groups}, which do not divide {bits} bits; make them agree")
    return np.arange(bits), np.full(bits // groups, groups)


def _reference(word: str | None, bits: int, members: np.ndarray) -> np.ndarray:
    if word is None:
        return np.full(len(members), -1.0)
    if len(word) != bits:
        raise Unusable(f"has a word of {len(word)} bits, but words have {bits}; make them agree")
    return np.where(np.frombuffer(word.encode(), np.uint8)[members] == ord("1"), 1.0, -1.0)
