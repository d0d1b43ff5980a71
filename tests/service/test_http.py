import io
import json
import math
from decimal import Decimal
from urllib.parse import quote

import numpy as np
import pytest
from fastapi.testclient import TestClient
from numpy.testing import assert_array_equal

from benchmarks.photos import noisy
from benchmarks.server import served
from memory_service import limits
from memory_service.http import create_app, models
from tests.material import encoded, npy

NPY = {"content-type": "application/x-npy"}


@pytest.fixture
def client(store, photos):
    store.create_bank("photos").add(photos[:3], ["a", "b", "c"])
    store.create_bank("rows", "vector", columns=["x", "y", "z"]).add([[1, 20, 300]], ["low"])
    return TestClient(create_app(store), "http://localhost/v1/")


def test_banks_are_created_listed_and_deleted(client):
    created = client.post("banks", json={"name": "é ?", "kind": "vector", "rule": "projection"})
    assert (created.status_code, created.json()["count"]) == (201, 0)
    path = f"banks/{quote('é ?')}"
    assert client.get(path).json() == created.json()
    assert client.get(f"{path}/certificate").json()["stable"]
    assert client.delete(path).status_code == 204
    assert [bank["name"] for bank in client.get("banks").json()["banks"]] == ["photos", "rows"]


@pytest.mark.parametrize("id", ["trip/day 1/é.jpg", "recall", "50%?#"])
def test_an_original_comes_back_in_the_form_that_is_accepted(client, photos, id):
    path, file = f"banks/photos/patterns/{quote(id)}", encoded(photos[5], "BMP")
    assert client.put(path, content=file).json() == {"id": id}
    assert client.get(path).content == file
    as_npy = client.get(path, headers={"accept": "application/x-npy"})
    assert_array_equal(np.load(io.BytesIO(as_npy.content)), photos[5])
    as_json = client.get(path, headers={"accept": "image/*;q=0.5, application/json"})
    assert models.Pattern(**as_json.json()).values == photos[5].tolist()
    assert [client.delete(path).status_code for _ in range(2)] == [204, 404]


def test_batches_are_stored_from_json_files_and_stacks_and_paged(client, photos):
    path = "banks/photos/patterns"
    given = {"patterns": [{"id": "d", "values": photos[3].tolist(), "metadata": {"n": 1}}]}
    assert client.post(path, json=given).json() == {"ids": ["d"]}
    assert client.post(path, files={"file": ("e", encoded(photos[4]))}).json() == {"ids": ["e"]}
    stacked = client.post(f"{path}?id=f&id=g", content=npy(photos[5:7]), headers=NPY)
    assert stacked.json() == {"ids": ["f", "g"]}
    first = client.get(path, params={"limit": 4}).json()
    second = client.get(path, params={"limit": 4, "cursor": first["next"]}).json()
    assert [row["id"] for row in first["patterns"] + second["patterns"]] == list("abcdefg")
    assert (first["patterns"][3]["metadata"], second["next"]) == ({"n": 1}, None)


def test_an_image_is_recalled_as_json_or_as_a_picture(client, photos):
    path, cue = "banks/photos/recall", encoded(noisy(photos[1], 30))
    brief = models.Result(**client.post(path, content=cue).json())
    assert (brief.status, brief.id, brief.pattern, brief.state) == ("recalled", "b", None, None)
    full = client.post(f"{path}?include=pattern,state", content=cue).json()
    assert full["pattern"] == full["state"] == photos[1].tolist()
    picture = client.post(path, content=cue, headers={"accept": "image/png"})
    assert picture.headers["x-pattern-id"] == "b"
    assert client.post(path, content=picture.content).json()["candidates"][0]["similarity"] == 1
    stranger = client.post(path, content=encoded(photos[11]), headers={"accept": "image/png"})
    assert (stranger.status_code, stranger.json()["result"]["status"]) == (404, "unknown")


def test_masks_and_nulls_have_no_vote(client, photos):
    known = np.zeros((48, 48), bool)
    known[:16] = True
    cue = np.where(known[..., None], photos[0], photos[1])
    files = {"file": encoded(cue), "mask": encoded(known)}
    assert client.post("banks/photos/recall", files=files).json()["id"] == "a"
    body = {"values": cue.tolist(), "mask": known.tolist()}
    assert client.post("banks/photos/recall", json=body).json()["id"] == "a"
    for values in [1, None, 300], {"z": 300, "y": 20}:
        answer = client.post("banks/rows/recall", json={"values": values}).json()
        assert answer["pattern"] == [1, 20, 300]


def test_batches_are_recalled_in_order(client, photos):
    cues = noisy(photos[[2, 11, 0]], 20)
    for body in (
        {"content": npy(cues), "headers": NPY},
        {"files": [("file", encoded(cue)) for cue in cues]},
        {"json": {"cues": [{"values": cue.tolist()} for cue in cues]}},
    ):
        answer = models.Results(**client.post("banks/photos/recall/batch", **body).json())
        assert [result.id for result in answer.results] == ["c", None, "a"]


@pytest.mark.parametrize(
    ("request_line", "body", "status", "message"),
    [
        ("GET banks/absent", "", 404, "no bank 'absent'"),
        ("GET bank", "", 404, "no route"),
        ("POST banks", '{"name": "rows"}', 409, "already a bank"),
        ("POST banks", '{"name": "new", "rule": "oja"}', 422, "no rule 'oja'"),
        ("POST banks", '{"name": "new", "colour": 1}', 422, "colour: there is no such field"),
        ("POST banks", '{"name": "\\ud800"}', 422, "the body"),
        ("POST banks", '{"name": ', 422, "the body"),
        ("PUT banks/rows/patterns/a", '{"values": [1, 2]}', 422, "row of 3"),
        ("PUT banks/rows/patterns/a", '{"values": [1, NaN, 2]}', 422, "NaN"),
        ("PUT banks/rows/patterns/a", '{"values": [1, 1e999, 2]}', 422, "infinity"),
        ("PUT banks/rows/patterns/a", '{"values": "/etc/hostname"}', 422, "values"),
        ("PUT banks/rows/patterns/a", '{"values": ' + "[" * 5000, 422, "the body"),
        ("PUT banks/photos/patterns/a", "a shopping list", 422, "not an image file"),
        ("POST banks/rows/patterns", '{"patterns": [{"values": [1,2,3]}, {}]}', 422, "1.values"),
        ("POST banks/rows/recall?limit=x", '{"values": [1, 2, 3]}', 422, "limit"),
        ("POST banks/rows/recall?include=all", '{"values": [1, 2, 3]}', 422, "include=all"),
        ("POST banks/rows/recall/batch", "1,2,3", 422, "not a batch"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_gets_a_problem_document(client, request_line, body, status, message):
    before = client.get("banks").json()
    response = client.request(*request_line.split(), content=body)
    assert response.headers["content-type"] == "application/problem+json"
    assert response.status_code == models.Problem(**response.json()).status == status
    assert message in response.json()["detail"]
    assert client.get("banks").json() == before


@pytest.mark.parametrize(
    "headers", [{"origin": "http://example.com"}, {"origin": "null"}, {"host": "example.com"}]
)
def test_web_pages_cannot_drive_the_server(client, headers):
    assert client.delete("banks/rows", headers=headers).status_code == 403
    assert client.get("banks/rows", headers={"origin": "http://localhost"}).status_code == 200


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(client, monkeypatch):
    monkeypatch.setattr(limits, "BYTES", 100)
    for content in b"x" * 101, iter([b"x" * 60] * 2):
        assert client.post("banks/rows/recall", content=content).status_code == 413


def test_a_code_bank_is_made_from_sentences_and_repairs_cues(client):
    created = client.post("banks", json={"name": "c", "kind": "code", "constraints": "2 of 5"})
    assert created.json()["constraints"] == [{"exactly": 2, "of": 5}]
    for values in [0.9, 0.1, 0.6, 0.8, 0], "100?0":
        answer = models.Result(**client.post("banks/c/recall", json={"values": values}).json())
        assert (answer.id, answer.pattern) == ("10010", [1, 0, 0, 1, 0])
    assert client.get("banks/c/certificate").json()["capacity"] == 10
    client.post("banks", json={"name": "big", "kind": "code", "constraints": ["10000 of 20000"]})
    assert Decimal(client.get("banks/big/certificate").json()["capacity"]) == math.comb(
        20000, 10000
    )


def test_the_certificate_is_that_of_the_bank(client, store):
    expected = json.dumps(store.bank("photos").certificate().to_json())
    assert client.get("banks/photos/certificate").json() == json.loads(expected)


def test_every_reference_of_the_api_description_resolves(client):
    description = client.get("http://localhost/openapi.json").json()
    references = [part.split('"')[0] for part in json.dumps(description).split('"$ref": "')[1:]]
    assert references
    assert set(references) <= {
        f"#/components/schemas/{name}" for name in description["components"]["schemas"]
    }


def test_what_was_acknowledged_is_recalled_after_a_kill(tmp_path, photos):
    with served(tmp_path / "served.db") as client:
        client.post("banks", json={"name": "bank"})
        for n, photo in enumerate(photos):
            client.put(f"banks/bank/patterns/{n}", content=encoded(photo)).raise_for_status()
    with served(tmp_path / "served.db") as client:
        for photo in photos:
            cue, headers = encoded(noisy(photo, 40)), {"accept": "image/png"}
            answer = client.post("banks/bank/recall", content=cue, headers=headers)
            assert answer.content == encoded(photo)


def test_the_shortcut_answers_as_the_route_does_and_leaves_it_the_rest(client, store, monkeypatch):
    rows = np.random.default_rng(0).normal(size=(60, 64))
    bank = store.create_bank("many", "vector")
    bank.add(rows[:50], range(50))
    cue = rows[3] + 0.01
    slow = client.post("banks/many/recall?limit=5", content=npy(cue)).json()
    routed, many = [], bank.recall_many
    monkeypatch.setattr(bank, "recall_many", lambda *a, **k: routed.append(1) or many(*a, **k))
    for body in {"content": npy(cue)}, {"json": {"values": cue.tolist()}}:
        quick = client.post("banks/many/recall", **body).json()
        assert (quick.keys(), quick["pattern"]) == (slow.keys(), rows[3].tolist())
        assert quick["confidence"] == pytest.approx(slow["confidence"])
    assert not routed
    assert client.post("banks/many/recall", content=npy(rows[55])).json()["status"] == "unknown"
    assert client.post("banks/many/recall", content=npy(cue[:9])).status_code == 422
    filtered = {"values": cue.tolist(), "where": {"n": 1}}
    assert client.post("banks/many/recall", json=filtered).json()["status"] == "unknown"
    foreign = {"origin": "http://example.com"}
    assert client.post("banks/many/recall", content=npy(cue), headers=foreign).status_code == 403
    bank.delete([3])
    assert client.post("banks/many/recall", content=npy(cue)).json()["status"] == "unknown"
