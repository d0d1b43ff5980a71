"""24 photos of 128 x 128 under noise of sigma 40, over HTTP, before and after a kill -9."""

import io
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measuring import table
from benchmarks.photos import noisy, photos, psnr
from benchmarks.server import served
from memory_service.arrays import to_npy

BANKS = {
    "default": {},
    "projection, quaternion": {"rule": "projection", "encoding": "quaternion"},
    "projection, octonion": {"rule": "projection", "encoding": "octonion"},
}


def recall(client, bank, originals, seed):
    cues = io.BytesIO(to_npy(noisy(originals, 40, seed)))
    response = client.post(f"banks/{bank}/recall/batch?include=pattern,state", content=cues)
    pairs = list(zip(response.json()["results"], originals, strict=True))
    exact = sum(np.array_equal(result["pattern"], original) for result, original in pairs)
    state = np.median([psnr(np.array(result["state"]), original) for result, original in pairs])
    sweeps = np.mean([result["sweeps"] for result, _ in pairs])
    return (
        f"{exact} of {len(pairs)}",
        "exact" if state > 100 else f"{state:.1f} dB",
        f"{sweeps:.1f}",
    )


def main():
    originals, source = photos(24, 128)
    with TemporaryDirectory() as folder:
        with served(f"{folder}/memory.db") as client:
            for bank, options in BANKS.items():
                client.post("banks", json={"name": bank, **options}).raise_for_status()
                client.post(f"banks/{bank}/patterns", content=to_npy(originals)).raise_for_status()
            before = {bank: recall(client, bank, originals, seed=1) for bank in BANKS}
        with served(f"{folder}/memory.db") as client:
            after = {bank: recall(client, bank, originals, seed=2)[0] for bank in BANKS}
    rows = ([bank, source, *before[bank], after[bank]] for bank in BANKS)
    table(["bank", "photos", "exact", "median state", "sweeps", "exact after the kill"], rows)
