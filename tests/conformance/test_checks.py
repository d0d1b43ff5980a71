"""The conformance checks can fail: a wrong value in any field is noticed."""

from copy import deepcopy

import pytest

from tests.conformance.checks import CHECKS, OURS, load


def fields(case):
    for key, value in case.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield from ((key, n, inner) for n in range(len(value)) for inner in value[n])
        else:
            yield (key,)


def spoiled(value):
    if isinstance(value, list):
        return [spoiled(value[0]), *value[1:]] if value else [1]
    if isinstance(value, bool):
        return not value
    return "other" if isinstance(value, str) else 3 if value is None else -value - 1


def is_noticed(check, case, path, contents):
    holder = case = deepcopy(case)
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = spoiled(holder[path[-1]])
    try:
        check(case, contents)
    except Exception, pytest.fail.Exception:
        return True
    return False


@pytest.mark.parametrize(("file", "name"), CHECKS)
def test_every_field_matters(file, name):
    contents, noticed = load(OURS, file), {}
    for case in contents[name]:
        for path in fields(case):
            field = path[0], path[-1]
            noticed[field] = noticed.get(field) or is_noticed(
                CHECKS[file, name], case, path, contents
            )
    assert [field for field, seen in noticed.items() if not seen] == []
