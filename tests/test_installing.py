"""The wheel outside the checkout, the API where there is no terminal, and what `make` installs."""

import ast
import os
import py_compile
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import PathDistribution, distribution, packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from rci_agent.browser.chrome.finding import find_chrome, find_driver

ROOT = Path(__file__).resolve().parent.parent
PACKAGED = {"rci_agent": "rci_agent", "prompts": "rci_agent/prompts", "envs": "rci_agent/envs"}


def files_under(folder):
    return [path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, since setuptools would take stale files from the checkout's `build/`."""
    source = tmp_path_factory.mktemp("source")
    for name in PACKAGED:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    py_compile.compile(source / "rci_agent" / "errors.py")  # the checkout's own may be half written
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True, capture_output=True)
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_of_the_product_and_no_other(wheel):
    wanted = {
        f"{place}/{path.relative_to(ROOT / name)}"
        for name, place in PACKAGED.items()
        for path in files_under(ROOT / name)
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_the_wheel_declares_every_package_that_it_imports(wheel):
    def canonical(name):
        return re.sub(r"[-_.]+", "-", name).lower()

    with zipfile.ZipFile(wheel) as archive:
        metadata = next(archive.read(n).decode() for n in archive.namelist() if n.endswith("/METADATA"))
        # The applications' own programs run in the environment that `make apps` installs.
        ours = [name for name in archive.namelist() if name.endswith(".py") and "/apps/servers/" not in name]
        trees = [ast.parse(archive.read(name)) for name in ours]
    declared = set(map(canonical, re.findall(r"^Requires-Dist: ([\w.-]+)", metadata, re.MULTILINE)))
    modules = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            modules |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module.partition(".")[0])
    providers = packages_distributions()
    outside = modules - sys.stdlib_module_names - {"rci_agent"}
    assert {"urllib3", "uvicorn"} <= outside
    assert [name for name in sorted(outside) if not declared & set(map(canonical, providers[name]))] == []


def needed_by(package, extras, found):
    """Adds to `found` what is installed here of all that a package requires, however indirectly."""
    for needed in map(Requirement, package.requires or []):
        applies = not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in ("", *extras))
        if applies and (key := (needed.name, *sorted(needed.extras))) not in found:
            found[key] = distribution(needed.name)
            needed_by(found[key], needed.extras, found)
    return found


def link_requirements(wheel, packages):
    """Spares pip the unpacking of what the wheel declares. It still checks each version, and finds no extra."""
    info = next(path for path in zipfile.Path(wheel).iterdir() if path.name.endswith(".dist-info"))
    for package in needed_by(PathDistribution(info), (), {}).values():
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / name).is_symlink():
                (packages / name).symlink_to(package.locate_file(name))


def test_the_wheel_works_in_a_new_environment_outside_the_checkout(wheel, tmp_path):
    def run(*command):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            command, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    programs = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    link_requirements(wheel, next(tmp_path.glob("venv/lib/*/site-packages")))
    pip = (sys.executable, "-m", "pip", "--python", programs / "python")
    # With --no-index, pip can replace nothing that the links lead to.
    run(*pip, "install", "--no-index", "--isolated", "--constraint", ROOT / "constraints.txt", wheel)
    assert (
        run(programs / "python", "-c", "import importlib.util as u; print(u.find_spec('torch'))") == "None\n"
    )
    assert run(programs / "python", "-c", "import rci_agent.api as a; print(a.__file__)").startswith(
        str(tmp_path)
    )
    assert '"success_rate": 1.0' in run(programs / "rci", "bench", "click-test", "--out", "run", "--json")
    run(programs / "rci", "report", "run")
    assert "click-test" in (tmp_path / "run" / "report.html").read_text()
    assert "shell-" in run(programs / "rci", "bench", "--list", "shell")
    (tmp_path / "work").mkdir()
    (tmp_path / "script.txt").write_text("run touch made\n")
    run(programs / "rci", "shell", "--dir", "work", "--script", "script.txt", "--yes")
    assert (tmp_path / "work" / "made").exists()


def test_the_api_imports_on_a_system_without_a_terminal_or_a_sandbox():
    program = """
import os, sys
sys.modules.update(dict.fromkeys(["termios", "tty", "pty"]))
import numpy, selenium.webdriver  # these look at the real system
del os.uname, os.makedev, os.memfd_create
from rci_agent.api import *
try:
    open_shell(".", approver=Unattended(), out="/nowhere")
except SetupError as error:
    print(error)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], env={"PATH": ""}, cwd=ROOT, capture_output=True, text=True
    )
    assert "needs bubblewrap, on Linux" in done.stdout, done.stderr


CHROME = "echo Google Chrome 150.0.1.2"
CHROMIUM = "echo Chromium 156.0.1.2"
SNAP = "echo Chromium 156.0.1.2 snap  # exec /snap/bin/chromium"
SNAP_NOT_INSTALLED = "echo Please install the snap; exit 1  # exec /snap/bin/chromium"


@pytest.mark.parametrize(
    ("programs", "chrome", "driver", "installed"),
    [
        ({}, None, None, ["chromium", "chromium-driver"]),
        ({"chromium": CHROMIUM, "chromedriver": CHROMIUM}, "chromium", "chromedriver", []),
        ({"chromium": CHROMIUM}, "chromium", None, ["chromium-driver"]),
        ({"google-chrome": CHROME}, "google-chrome", None, []),
        ({"google-chrome": CHROME, "chromedriver": CHROME}, "google-chrome", "chromedriver", []),
        ({"google-chrome": CHROME, "chromedriver": CHROMIUM}, "google-chrome", None, []),
        (
            {"google-chrome": CHROME, "chromium-browser": SNAP, "chromedriver": SNAP},
            "google-chrome",
            None,
            [],
        ),
        ({"google-chrome": CHROME, "chromium": "exit 1"}, "google-chrome", None, []),
        ({"chromium-browser": SNAP, "chromedriver": SNAP}, "chromium-browser", "chromedriver", []),
        ({"chromium-browser": SNAP_NOT_INSTALLED}, None, None, ["chromium", "chromium-driver"]),
    ],
)
def test_a_working_chrome_is_used_and_never_replaced(
    tmp_path, monkeypatch, programs, chrome, driver, installed
):
    log = tmp_path / "installed"
    log.touch()
    present = {
        "bwrap": "",
        "git": "",
        "sudo": 'exec "$@"',
        "apt-get": f'[ $1 = update ] || echo "$4" >> {log}',
    }
    for name, body in (present | programs).items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    for name in ("make", "id", "env"):
        (tmp_path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("RCI_CHROME", "RCI_CHROMEDRIVER"):
        monkeypatch.delenv(name, raising=False)
    found = find_chrome()
    assert [each and Path(each).name for each in (found, find_driver(found))] == [chrome, driver]
    subprocess.run(["make", "system", f"PYTHON={sys.executable}"], cwd=ROOT, check=True, capture_output=True)
    assert log.read_text().split() == installed
