"""`where=`, and writes to a large bank."""

import numpy as np
import pytest

from learning import Index
from memory_service import InvalidInput

NOTES = [
    {"year": 2020, "place": "Oslo"},
    {"year": 2021.0, "place": "Lima", "raw": True},
    {"year": "2021", "raw": 1},
    {"year": 2023, "place": None, "tags": ["a"]},
    None,
    "loose text",
]


@pytest.fixture
def rows():
    return np.random.default_rng(0).normal(size=(3000, 32))


@pytest.fixture
def bank(store, rows):
    bank = store.create_bank("bank", "vector")
    bank.add(rows[:6], range(6), NOTES)
    return bank


def passing(bank, where):
    result = bank.recall(np.zeros(32), where=where, limit=100)
    return "".join(sorted(candidate.id for candidate in result.candidates))


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ({}, "012345"),
        ({"year": 2021}, "1"),
        ({"year": "2021"}, "2"),
        ({"raw": True}, "1"),
        ({"tags": ["a"]}, "3"),
        ({"place": None}, "2345"),
        ({"year": {"$gt": 2020, "$lte": 2023}}, "13"),
        ({"year": {"$lt": np.int64(2023)}, "place": {"$ne": "Oslo"}}, "1"),
        ({"place": {"$in": ["Oslo", "Rome"]}}, "0"),
        ({"place": {"$nin": ["Oslo", None]}}, "1"),
        ({"$or": [{"year": 2020}, {"$and": [{"raw": 1}, {"year": {"$gte": "2"}}]}]}, "02"),
        ({"$or": []}, ""),
        ({"year": 1999}, ""),
    ],
)
def test_a_filter_lets_through_what_fits(bank, where, ids):
    assert passing(bank, where) == ids


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("year = 2020", "give fields and values"),
        ({"year": {"$like": 1}}, r"cannot have '\$like'"),
        ({"$gt": 1}, r"cannot have '\$gt'"),
        ({"year": {"$in": 1}}, "give it a list"),
        ({"year": {"$gt": [1]}}, "a number or text"),
        ({"$or": {"year": 1}}, "a list of filters"),
        ({str(n): n for n in range(101)}, "over 100 conditions"),
    ],
)
def test_a_bad_filter_is_named(bank, where, words):
    with pytest.raises(InvalidInput, match=words):
        passing(bank, where)


def test_the_filter_comes_before_the_ranking(store, rows):
    bank = store.create_bank("bank", "vector")
    rows[:500] = rows[0]
    bank.add(rows, range(3000), [{"n": n} for n in range(3000)])
    cue = np.random.default_rng(1).normal(rows[0], 0.1)
    assert bank.recall(cue).status != "recalled"
    assert bank.recall(cue, where={"n": {"$gte": 499}}).id == "499"
    assert bank.recall(rows[0], where={"n": {"$gte": 500}}).status == "unknown"


def test_a_filter_follows_writes(bank, rows):
    assert passing(bank, {"year": 2020}) == "0"
    bank.add(rows[6:8], [1, 7], [{"year": 2020}] * 2)
    assert passing(bank, {"year": 2020}) == "017"
    bank.add(rows[:1], [0])
    bank.delete([7])
    assert passing(bank, {"year": 2020}) == "1"


def test_one_write_seldom_rebuilds_a_large_bank(store, rows, monkeypatch):
    bank = store.create_bank("bank", "vector")
    bank.add(rows[:2980], range(2980), [{"kept": True}] * 2980)
    bank.learn()
    built, build = [], Index.of
    monkeypatch.setattr(Index, "of", lambda *given: built.append(1) or build(*given))
    for n in range(2980, 3000):
        bank.add([rows[n]], [n], [{"kept": True}])
        bank.delete([n - 2980])
        results = bank.recall_many(rows[[n, n - 2980]], where={"kept": True})
        assert [result.id for result in results] == [str(n), None]
    assert len(built) <= 4
