import json
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks import families
from memory_service import InvalidInput
from memory_service.http import create_app, models
from memory_service.tables import read_table
from tests.material import npy

COLUMNS = list("abcdefghijkl")


@pytest.fixture
def readings():
    """2,000 to store, and 100 new ones."""
    return np.split(families.readings(np.random.default_rng(0), 2100, 12, 3, 0.02), [2000])


@pytest.fixture
def bank(store, readings):
    bank = store.create_bank("plant", "vector", columns=COLUMNS)
    bank.add(readings[0], metadata=[{"site": "north"}] * 2000)
    return bank


def test_gaps_are_filled_far_better_than_by_the_nearest_and_the_rest_is_kept(bank, readings):
    (stored, new), gaps = readings, [2, 7]
    deviations, cues = stored.std(axis=0), new.copy()
    cues[:, gaps] = np.nan
    repairs = bank.repair_many(cues)
    values = np.array([repair.values for repair in repairs])
    assert {(r.status, *r.changed) for r in repairs} == {("repaired", "c", "h")}
    assert_array_equal(np.delete(values, gaps, axis=1), np.delete(new, gaps, axis=1))
    distances = np.nansum(((cues[:, None] - stored) / deviations) ** 2, axis=2)
    nearest = stored[distances.argsort(axis=1)[:, :5]].mean(axis=1)
    own, plain = (np.std(((x - new) / deviations)[:, gaps]) for x in (values, nearest))
    assert own < 0.6 * plain


@pytest.mark.parametrize("fault", [2, -5, 1e30])
def test_a_faulty_value_is_named_and_replaced(bank, readings, fault):
    stored, new = readings
    cues = new.copy()
    cues[:, 4] += fault * stored[:, 4].std()
    repairs = bank.repair_many(cues)
    assert np.mean([repair.changed == ["e"] for repair in repairs]) >= 0.97
    errors = [abs(repair.values[4] - row[4]) for repair, row in zip(repairs, new, strict=True)]
    assert np.median(errors) < 0.05 * stored[:, 4].std()


def test_sound_readings_are_intact_and_implausible_ones_unknown(bank, readings):
    new = readings[1]
    assert np.mean([repair.status == "intact" for repair in bank.repair_many(new)]) >= 0.98
    shuffled = np.random.default_rng(0).permuted(new, axis=0)
    repairs = bank.repair_many(shuffled)
    assert np.mean([repair.status == "unknown" for repair in repairs]) >= 0.95
    for repair, row in zip(repairs, shuffled, strict=True):
        assert repair.status != "unknown" or (repair.values == row).all()


def test_a_mask_a_mapping_and_a_filter_are_obeyed(bank, readings):
    row = readings[1][0]
    masked = bank.repair(row, np.arange(12) != 1)
    assert masked.changed == ["b"]
    keyed = {name: value for name, value in zip(COLUMNS, row, strict=True) if name != "b"}
    assert_array_equal(bank.repair(keyed).values, masked.values)
    assert bank.repair(keyed, where={"site": "south"}).status == "unknown"


@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_a_few_patterns_vouch_for_no_stranger(store, readings, count):
    bank = store.create_bank("few", "vector")
    bank.add(readings[0][:count])
    assert bank.repair(readings[1][0] * 50).status == "unknown"


def pump(flow):
    return np.column_stack([flow, 300 * flow, flow**2 / 10, 2 + flow, 20 + 5 * flow])


FLOWS = np.random.default_rng(0).uniform(1, 9, 500)


def test_faults_among_the_stored_readings_spoil_no_repair(store):
    stored, cues = pump(FLOWS), pump(np.linspace(1, 9, 50))
    stored[:3, 4], stored[3:6, 4] = -999, 0
    bank = store.create_bank("pump", "vector")
    bank.add(stored)
    repairs = bank.repair_many(cues, [np.arange(5) < 4] * 50)
    assert_allclose([repair.values for repair in repairs], cues, atol=0.5)


def test_a_switch_that_is_seldom_on_is_no_fault(store):
    bank = store.create_bank("pump", "vector")
    bank.add(np.column_stack([pump(FLOWS), np.arange(500) < 3]))
    cues = np.column_stack([pump(FLOWS[:40]), np.ones(40)])
    assert {repair.status for repair in bank.repair_many(cues)} == {"intact"}
    assert bank.repair([*cues[9, :5], 77]).changed == [5]


def test_a_sound_reading_beyond_the_stored_range_is_left_alone(store):
    bank = store.create_bank("pump", "vector")
    bank.add(pump(FLOWS))
    assert not any(repair.changed for repair in bank.repair_many(pump(np.arange(10, 16, 0.5))))


def test_a_dead_last_sensor_in_a_table_with_no_header(store, run):
    store.create_bank("pump", "vector").add(pump(FLOWS))
    Path("new.csv").write_text("5,1500,2.5,7,\n6,1800,#N/A,8,\n")
    assert run("repair pump new.csv --out fixed.csv").code == 0
    assert_allclose(read_table(Path("fixed.csv")).values, pump(np.array([5, 6])), atol=0.05)


def test_only_vectors_are_repaired(store):
    with pytest.raises(InvalidInput, match="holds no vectors"):
        store.create_bank("photos").repair(np.zeros((4, 4)))


def test_over_http(store, bank, readings):
    client, row = TestClient(create_app(store), "http://localhost/v1/banks/plant/"), readings[1][0]
    body = {"values": [None, *row[1:]]}
    repair = models.Repair(**client.post("repair", json=body).json())
    assert (repair.changed, repair.values[1:]) == (["a"], row[1:].tolist())
    elsewhere = client.post("repair", json={**body, "where": {"site": "south"}}).json()
    assert elsewhere == {"status": "unknown", "values": body["values"], "changed": []}
    results = client.post("repair/batch", content=npy(readings[1][:2])).json()["results"]
    assert [result["status"] for result in results] == ["intact"] * 2


def test_where_and_the_map_over_http(store, bank, readings):
    client, row = TestClient(create_app(store), "http://localhost/v1/banks/plant/"), readings[0][0]
    north, south = ({"where": json.dumps({"site": site})} for site in ("north", "south"))
    found = client.post("recall", params={**north, "include": "damage"}, content=npy(row)).json()
    assert (found["status"], found["damage"]) == ("recalled", [0] * 12)
    assert client.post("recall", params=south, content=npy(row)).json()["status"] == "unknown"
    body = {"cues": [row.tolist()], "where": {"site": "south"}}
    assert client.post("recall/batch", json=body).json()["results"][0]["candidates"] == []
    assert "give it once" in client.post("recall/batch", params=south, json=body).json()["detail"]
    assert "write JSON" in client.post("recall?where=site", content=npy(row)).json()["detail"]


def test_the_command_keeps_a_tables_ids_order_and_dialect(bank, readings, run):
    new = readings[1][:3]
    rows = [[str(x).replace(".", ",") for x in row[::-1]] for row in new.tolist()]
    rows[1][0] = ""
    lines = [["Name", *COLUMNS[::-1]], ["007", *rows[0]], ["=1+1", *rows[1]], ["é", *rows[2]]]
    Path("new.csv").write_text("\n".join(map(";".join, lines)), "utf-8")
    ran = run("repair plant new.csv --out fixed.csv")
    assert (ran.code, ran.out.splitlines()[0]) == (0, "new.csv:=1+1: repaired l")
    fixed = read_table(Path("fixed.csv"))
    assert fixed[1:6] == (["007", "'=1+1", "é"], COLUMNS[::-1], ";", True, "Name")
    assert_array_equal(fixed.values[:, :0:-1], new[:, :-1])
    assert_allclose(fixed.values[1, 0], new[1, -1], atol=0.25 * readings[0][:, -1].std())
    assert "is the input" in run("repair plant new.csv --out new.csv").err
    elsewhere = run('repair plant new.csv --out x.npy --json --where {"site":"south"}')
    assert [one["status"] for one in elsewhere.objects] == ["unknown"] * 3
