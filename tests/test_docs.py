"""The examples in the manual run, and print what their comments say."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from benchmarks.server import served
from learning.activations import ACTIVATIONS
from learning.encodings import ENCODINGS
from learning.rules import RULES
from memory_service import cli
from memory_service.http import create_app
from tests.material import ROOT

PAGES = [ROOT / "README.md", ROOT / "samples/README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M))


def pages_with(language):
    pages = [page for page in PAGES if examples(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def _beside_the_samples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MEMORY_SERVICE_DB", raising=False)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pages_with("python")
def test_python_examples(page, capsys):
    code = examples(page, "python")
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


@pages_with("sh")
def test_shell_examples(page):
    script = examples(page, "sh")
    if "curl" not in script:
        printed = subprocess.check_output(["sh", "-ec", script], text=True)
    elif shutil.which("curl"):
        with served("memory.db") as client:
            script = script.replace("127.0.0.1:8000", client.base_url.netloc.decode())
            printed = subprocess.check_output(["sh", "-ec", script], text=True)
    else:
        pytest.skip("needs curl")
    expected = re.findall("^# (.*)", script, re.M)
    assert expected
    assert [line for line in expected if line not in printed] == []


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("recall_photos", "covered.png recalled astronaut noisy.png recalled cat stranger.png unk"),
        ("recall_vectors", "recalled 417 exact: True"),
        ("two_neurons", "hyperbolic, split sign fixed points [0, 6, 9, 15] reaches 3 theorem"),
        ("ground_state_path", "x = 0.70: class 3, 220 states"),
        ("barcode", "thresholded 31?15926 repaired 31415926"),
        ("digits", "30 of 30 came back exactly"),
        ("octonion_energy", "mean final energy -15,"),
        ("capacity", "octonion exponential recalls 90% up to 960 patterns"),
    ],
)
def test_samples(script, expected, capsys):
    runpy.run_path(f"samples/{script}.py")
    assert expected in " ".join(capsys.readouterr().out.split())


def test_the_table_of_systems_is_that_of_the_code(capsys):
    runpy.run_path(ROOT / "docs/systems.py")
    assert capsys.readouterr().out in (ROOT / "docs/systems.md").read_text()


def test_the_sample_tables_are_those_that_their_script_writes():
    Path("samples/readings.csv").unlink()
    runpy.run_path("samples/make_files.py")
    assert Path("samples/readings.csv").read_text() == (ROOT / "samples/readings.csv").read_text()


def test_every_route_command_and_name_is_in_the_manual(store):
    manual = "".join(page.read_text() for page in PAGES)
    routes = create_app(store).openapi()["paths"]
    names = [f"{method.upper()} {path}`" for path in routes for method in routes[path]]
    names += [*typer.main.get_command(cli.app).commands, *ACTIVATIONS, *ENCODINGS, *RULES]
    assert [name for name in names if f"`{name}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower()
