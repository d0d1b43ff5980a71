"""The product agrees with the reference vectors: ours, or those in REFERENCE_VECTORS."""

import pytest

from tests.conformance.checks import CHECKS, CHOSEN, load


@pytest.mark.parametrize(
    ("file", "name", "number"),
    [(file, name, n) for file, name in CHECKS for n in range(len(load(CHOSEN, file)[name]))],
)
def test_case(file, name, number):
    contents = load(CHOSEN, file)
    CHECKS[file, name](contents[name][number], contents)


@pytest.mark.parametrize("file", sorted({file for file, _ in CHECKS}))
def test_no_list_is_empty_or_left_unchecked(file):
    lists = {name: cases for name, cases in load(CHOSEN, file).items() if isinstance(cases, list)}
    assert lists.keys() == {name for checked, name in CHECKS if checked == file}
    assert all(lists.values())
