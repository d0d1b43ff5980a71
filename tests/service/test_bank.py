"""What a bank keeps, and what it refuses."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from memory_service import (
    AlreadyExists,
    BankFull,
    InvalidInput,
    NotFound,
    StorageError,
    Store,
    TooLarge,
)
from tests.material import encoded, npy


@pytest.mark.parametrize("dtype", ["bool", "uint8", "uint16", "float16", "float32", "float64"])
@pytest.mark.parametrize("shape", [(1, 1), (200, 150), (7, 9, 4)])
def test_images_are_kept_bit_for_bit(tmp_path, dtype, shape):
    rng = np.random.default_rng(0)
    image = (rng.random(shape) * (np.iinfo(dtype).max if "int" in dtype else 1)).astype(dtype)
    with Store(tmp_path / "memory.db") as store:
        store.create_bank("bank", shape=(8, 8, 3)).add([image], ["a"])
    with Store(f"sqlite:///{tmp_path}/memory.db") as store:
        assert_array_equal(store.bank("bank").get("a").values, image, strict=True)


def test_extreme_vectors_are_kept_and_found(store):
    vectors = [np.array([1.7e308, -5e-324, -0.0]), np.array([2**62 + 1, -3, 4]), np.zeros(3, "f4")]
    bank = store.create_bank("bank", "vector")
    for id, vector in zip(bank.add(vectors), vectors, strict=True):
        assert bank.get(id).values.tobytes() == vector.tobytes()
        assert bank.recall(vector).id == id


def test_a_file_is_kept_as_its_own_bytes(store, photos):
    file = encoded(photos[0], "JPEG")
    bank = store.create_bank("bank")
    bank.add([file], ["a/b c.jpg"], [{"tags": ["\N{SNOWMAN}"], "n": np.int64(2)}])
    pattern = bank.get("a/b c.jpg")
    assert (pattern.file, pattern.media_type) == (file, "image/jpeg")
    assert pattern.metadata == {"tags": ["\N{SNOWMAN}"], "n": 2}


@pytest.mark.parametrize(
    ("first", "shape", "encoding"),
    [
        ((20, 30), (20, 30), "complex"),
        ((20, 300, 3), (128, 128, 3), "quaternion"),
        ((8, 8, 4), (8, 8, 4), "octonion"),
    ],
)
def test_the_first_image_chooses_the_shape_and_the_encoding(store, first, shape, encoding):
    bank = store.create_bank("bank")
    assert bank.shape is bank.encoding is None
    bank.add([np.zeros(first, np.uint8), np.zeros((5, 5), np.uint8)])
    assert (bank.shape, bank.encoding) == (shape, encoding)


@pytest.mark.parametrize("rule", ["exponential", "projection"])
def test_another_store_sees_each_write_at_once(store, tmp_path, photos, rule):
    writer = store.create_bank("bank", rule=rule)
    with Store(tmp_path / "memory.db") as other:
        reader = other.bank("bank")
        assert reader.recall(photos[0]).id is None
        writer.add(photos[:2], ["a", "b"])
        assert reader.recall(photos[0]).id == "a"
        writer.add(photos[2:3], ["a"])
        assert [result.id for result in reader.recall_many(photos[:3])] == [None, "b", "a"]
        assert writer.delete(["b", "absent"]) == 1
        assert (reader.recall(photos[1]).id, reader.ids(), len(reader)) == (None, ["a"], 1)
        store.delete_bank("bank")
        store.create_bank("bank").add(photos[3:4], ["new"])
        with pytest.raises(NotFound, match="has been deleted"):
            reader.recall(photos[3])
        assert other.bank("bank").recall(photos[3]).id == "new"


@pytest.mark.parametrize("rule", ["exponential", "projection"])
def test_threads_read_their_own_writes(store, rule):
    vectors = np.random.default_rng(0).normal(size=(40, 200))
    bank = store.create_bank("bank", "vector", rule=rule)

    def write_and_read(n):
        bank.add([vectors[n]], [n])
        return bank.recall(vectors[n]).id

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(write_and_read, range(40))) == [str(n) for n in range(40)]


GOOD = np.zeros((4, 4), np.uint8)


@pytest.mark.parametrize(
    ("kind", "bad", "message"),
    [
        ("image", np.zeros(16), r"shape \(16,\).*give \(height, width\)"),
        ("image", np.full((4, 4), np.nan), "NaN"),
        ("image", np.full((4, 4), np.inf), "infinity"),
        ("image", np.full((4, 4), 200.0), "span 0 to 1"),
        ("image", np.zeros((4, 4, 9)), "9 channels"),
        ("image", b"a shopping list", "not an image file"),
        ("image", encoded(np.eye(64, dtype=np.uint8))[:70], "damaged image file"),
        ("image", "photo.png", "is text"),
        ("vector", [1, 2], "a row of 3 numbers"),
        ("vector", [1, None, 2], "missing value"),
        ("vector", [1, "2", 3], "holds text"),
        ("vector", [1, [2], 3], "different lengths"),
        ("vector", [1j, 2, 3], "real numbers"),
        ("vector", {"a": 1}, "no columns"),
        ("vector", npy(np.array([1, 2, None]), allow_pickle=True), "not an npy file of numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_pattern_is_named_and_nothing_is_stored(store, kind, bad, message):
    good = GOOD if kind == "image" else [1, 2, 3]
    bank = store.create_bank("bank", kind)
    bank.add([good], ["old"])
    with pytest.raises(InvalidInput, match=f"^pattern 'bad' .*{message}"):
        bank.add([good, bad], ["new", "bad"])
    assert bank.ids() == ["old"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s, b: s.bank("bnak"), NotFound, "no bank 'bnak'.*'bank'"),
        (lambda s, b: s.create_bank("bank"), AlreadyExists, "already a bank 'bank'"),
        (lambda s, b: s.create_bank("a/b"), InvalidInput, "no slash"),
        (lambda s, b: s.create_bank("x", "sound"), InvalidInput, "image, vector"),
        (lambda s, b: s.create_bank("x", rule="oja"), InvalidInput, "no rule 'oja'"),
        (lambda s, b: s.create_bank("x", encoding="real"), InvalidInput, "no encoding 'real'"),
        (lambda s, b: s.create_bank("x", shape=(0, 4)), InvalidInput, "above 0"),
        (lambda s, b: s.create_bank("x", shape=(10**5, 10**5)), TooLarge, "smaller"),
        (lambda s, b: s.create_bank("x", "vector", columns=["a", "a"]), InvalidInput, "twice"),
        (lambda s, b: b.get("absent"), NotFound, "no pattern 'absent'"),
        (lambda s, b: b.add(GOOD), InvalidInput, "put it in a list"),
        (lambda s, b: b.add([Path("absent.png")]), InvalidInput, "^absent.png cannot be read"),
        (lambda s, b: b.add([GOOD], ["a", "b"]), InvalidInput, "2 ids for 1"),
        (lambda s, b: b.add([GOOD, GOOD], ["a", "a"]), InvalidInput, "'a' is given twice"),
        (lambda s, b: b.add([GOOD], ["a\n"]), InvalidInput, "printable"),
        (lambda s, b: b.add([GOOD], metadata=[{1, 2}]), InvalidInput, "not JSON"),
        (lambda s, b: b.add([GOOD], metadata=["x" * 2**21]), TooLarge, "bytes of metadata"),
        (lambda s, b: b.page(limit=-1), InvalidInput, "from 1 up"),
        (lambda s, b: Store(None), StorageError, "path of a file"),
        (lambda s, b: b.delete("old"), InvalidInput, "give a list"),
        (lambda s, b: b.recall(GOOD, np.ones((2, 2))), InvalidInput, r"mask.*\(2, 2\).*\(4, 4\)"),
        (lambda s, b: b.recall(GOOD, GOOD), InvalidInput, "only masked"),
        (lambda s, b: b.recall(GOOD, limit=0), InvalidInput, "from 1 to"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(store, call, error, message):
    bank = store.create_bank("bank")
    bank.add([GOOD], ["old"])
    with pytest.raises(error, match=message):
        call(store, bank)
    assert [(bank.name, bank.ids()) for bank in store.banks()] == [("bank", ["old"])]


def test_a_write_past_the_rules_capacity_is_refused_whole(store):
    vectors = np.random.default_rng(0).normal(size=(12, 10))
    bank = store.create_bank("bank", "vector", rule="projection")
    bank.add(vectors[:5])
    with pytest.raises(BankFull, match=r"12 patterns.*holds 9.*exponential rule"):
        bank.add(vectors[5:])
    assert (bank.certificate().count, bank.certificate().capacity) == (5, 9)


def test_a_closed_store_says_so(store):
    bank = store.create_bank("bank")
    store.close()
    with pytest.raises(StorageError, match="closed"):
        bank.ids()


@pytest.mark.parametrize("rule", ["exponential", "projection"])
def test_the_certificate_says_which_patterns_are_held(store, photos, rule):
    bank = store.create_bank("bank", rule=rule)
    bank.add(photos, list("abcdefghijkl"))
    certificate = bank.certificate()
    assert (certificate.stable, certificate.warnings) == (True, ())
    assert (certificate.checked, certificate.fixed) == (tuple("abcdefghijkl"), (True,) * 12)
    assert certificate.used == (12 / 2048 if rule == "projection" else None)


def test_a_hebbian_bank_warns_of_exactly_the_patterns_that_it_cannot_recall(store, photos):
    static = np.random.default_rng(0).integers(256, size=(4, 48, 48, 3), dtype=np.uint8)
    for name, patterns in ("unrelated", static), ("alike", photos):
        bank = store.create_bank(name, rule="hebbian")
        bank.add(patterns)
        certificate = bank.certificate()
        recalled = [bank.recall(bank.get(id).values).id == id for id in certificate.checked]
        assert certificate.stable
        assert list(certificate.fixed) == recalled
        assert ("too alike" in str(certificate)) == (name == "alike")
