"""The package as a user gets it: built, installed and run outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PACKAGE = "ideation_space_eval"
SUBPACKAGES = ("expectations", "flows", "sql", "tasks")
LITTER = ("*.egg-info", "build", "dist")
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-cache-dir", "--disable-pip-version-check")


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done


def litter():
    return {path: path.stat().st_mtime_ns for pattern in LITTER for path in CHECKOUT.glob(pattern)}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, since setuptools writes beside the source, and packs what it once left there."""
    folder = tmp_path_factory.mktemp("wheel")
    before = litter()
    ignored = shutil.ignore_patterns(".*", "__pycache__", "tour", *LITTER)
    source = shutil.copytree(CHECKOUT, folder / "source", symlinks=True, ignore=ignored)
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--no-build-isolation", source, cwd=folder)
    shutil.rmtree(source)
    assert litter() == before
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_holds_one_name_and_every_file_of_the_package(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
        assert archive.read(f"{PACKAGE}/flows/prefect.yaml") == (CHECKOUT / "prefect.yaml").read_bytes()
    sources = {
        f"{PACKAGE}/{path.relative_to(CHECKOUT).as_posix().removeprefix(f'{PACKAGE}/')}"
        for folder in (PACKAGE, *SUBPACKAGES)
        for path in (CHECKOUT / folder).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert packed == sources
    folders = {Path(name).parent.name for name in packed}
    assert {"prompts", "sql", "templates", "sample", "weights"} <= folders


def test_init_and_run_work_from_the_installed_wheel(wheel, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python, ideation = home / "bin/python", home / "bin/ideation"
    run(sys.executable, "-m", "pip", "--python", python, "install", *OFFLINE, "--no-compile", wheel, cwd=home)
    # Lends our libraries. Python reads no .pth file in a folder so lent, so the checkout stays out of reach.
    (site_packages,) = home.glob("lib/*/site-packages")
    (site_packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    origin = f"import sys, {PACKAGE}.sql as sql; print(sql.__file__, sys.meta_path)"
    found = run(python, "-c", origin, cwd=tmp_path).stdout
    assert found.startswith(str(site_packages)) and "editable" not in found.lower()

    run(ideation, "init", cwd=tmp_path)
    sources, _, _ = (tmp_path / "ideation.toml").read_text().partition("[retrieval]")
    systems = '[retrieval]\nsystems = ["bm25"]\n[novelty]\nscorers = ["length"]\n'
    (tmp_path / "ideation.toml").write_text(sources + systems)
    finished = run(ideation, "run", cwd=tmp_path)
    assert "bm25" in finished.stdout and finished.stdout.strip().endswith("report.html")
    assert (tmp_path / "report.html").exists()
    assert not any(noise in finished.stderr for noise in ("Traceback", "INFO", "Warning"))
