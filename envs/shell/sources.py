"""Real projects from PyPI, each at a fixed release, and virtual environments that can run their tests.

They are downloaded on first use, into `RCI_SHELL_PROJECTS` or else the user's cache folder.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from rci_agent.errors import LastingFault

RELEASES = {
    "cachetools": ("5.5.0", "2cc24fb4cbe39633fb7badd9db9ca6295d766d9c2995f245725a46715d050f2a"),
    "h11": ("0.14.0", "8f19fbbe99e72420ff35c00b27a34cb9937e902a8b810e2c88300c6f0a3b699d"),
    "inflection": ("0.5.1", "1a29730d366e996aaacffb2f1f1cb9593dc38e2ddd30c91250c6dde09ea9b417"),
    "itsdangerous": ("2.2.0", "e0050c0b7da1eea53ffaf149c0cfbb5c6e2e2b69c4bef22c81fa6eb73e5f6173"),
    "parse": ("1.20.2", "b41d604d16503c79d81af5165155c0b20f6c8d6c559efa66b4b695c3e5a0a0ce"),
    "pathspec": ("0.12.1", "a482d51503a1ab33b1c67a6c3813a26953dbdc71c31dacaef9a838c4e29f5712"),
    "schedule": ("1.2.2", "15fe9c75fe5fd9b9627f3f19cc0ef1420508f9f9a46f45cd0769ef75ede5f0b7"),
    "sqlparse": ("0.5.1", "bb6b4df465655ef332548e24f08e205afc81b9ab86cb1c45657a7ff173a3a00e"),
    "tabulate": ("0.9.0", "0095b12bf5966de529c0feb1fa08671671b3368eec77d7ef7ab114be2c068b3c"),
    "toolz": ("1.0.0", "2c86e3d9a04798ac556793bced838816296a2f085017664e4995cb40a1047a02"),
}
TEST_TOOLS = (
    *("pytest==8.3.3", "pluggy==1.5.0", "iniconfig==2.0.0", "packaging==24.1"),
    *("freezegun==1.5.1", "python-dateutil==2.9.0.post0", "six==1.16.0"),
)
PYTEST = "#!{python}\nimport sys\n\nfrom pytest import console_main\n\nsys.exit(console_main())\n"


def unpack(name: str, folder: Path) -> None:
    """The project's sources, without what only a release has."""
    version, digest = RELEASES[name]
    wanted = f"{name}=={version} --hash=sha256:{digest}"
    download = _fetched(f"{name}-{version}", wanted, "download", "--no-binary", name, "--dest")
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["tar", "-xzf", *download.glob("*.tar.gz"), "-C", scratch], check=True)
        built = shutil.ignore_patterns("PKG-INFO", "*.egg-info", ".python-version", ".idea")
        shutil.copytree(Path(scratch, f"{name}-{version}"), folder, ignore=built, dirs_exist_ok=True)
    with (folder / ".gitignore").open("a") as ignores:
        ignores.write("\n.venv\n__pycache__\n.pytest_cache\n")


def make_environment(env: Path, *editable: Path) -> None:
    """With pytest, and with these folders installed as editable."""
    venv.create(env, symlinks=True)
    (env / ".gitignore").write_text("*\n")
    packages = next(env.glob("lib/*/site-packages"))
    tools = _fetched("test-tools", "\n".join(TEST_TOOLS), "install", "--target")
    shutil.copytree(tools, packages, ignore=shutil.ignore_patterns("bin"), dirs_exist_ok=True)
    (packages / "editable.pth").write_text("".join(f"{folder}\n" for folder in editable))
    (env / "bin/pytest").write_text(PYTEST.format(python=env / "bin/python"))
    (env / "bin/pytest").chmod(0o755)


def _fetched(name: str, requirements: str, *pip: str) -> Path:
    """A folder that pip has filled. Its last argument here is the option that names that folder."""
    home = Path(os.environ.get("RCI_SHELL_PROJECTS") or user_cache_path("rci-agent") / "shell-projects")
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / f"{name}.lock"):
        if not (home / name).exists():
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                (listed := Path(scratch, "requirements.txt")).write_text(requirements)
                line = [sys.executable, "-m", "pip", *pip, f"{scratch}/new", "--no-deps", "-r", str(listed)]
                done = subprocess.run(line, capture_output=True, text=True, check=False)
                if done.returncode:
                    reason = done.stderr.strip().rpartition("\n")[2]
                    raise LastingFault(f"the shell suite needs pip to download {name} from PyPI: {reason}")
                Path(scratch, "new").rename(home / name)
    return home / name
