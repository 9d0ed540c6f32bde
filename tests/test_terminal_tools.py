"""The sandbox has the user's tools, and none of the credentials that lie beside them."""

import os
import shutil
import subprocess
import sys

import pytest
from scripted import ScriptedModel
from test_terminal_kit import run

from rci_agent.errors import SetupError
from rci_agent.terminal.terminal import Terminal

pytest_plugins = ["test_terminal_kit"]


@pytest.fixture
def home(desk, monkeypatch):
    """Fills a made-up home folder. A text that starts with `#!` is a program, and `-> PATH` a link."""
    folder = desk.base / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", f"{os.path.dirname(shutil.which('bwrap'))}:{os.defpath}")  # noqa: PTH120
    for name in ("XDG_CONFIG_HOME", "RUSTUP_HOME", "CARGO_HOME", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"):
        monkeypatch.delenv(name, raising=False)

    def fill(files, on_path=()):
        for name, text in files.items():
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            if (text := text.replace("~", str(folder))).startswith("-> "):
                path.symlink_to(text[3:])
            else:
                path.write_text(text)
                path.chmod(0o755 if text.startswith("#!") else 0o644)
        monkeypatch.setenv("PATH", ":".join([*(str(folder / name) for name in on_path), os.environ["PATH"]]))
        return folder

    return fill


def reads(path):
    return f"#!/bin/sh\ncat {path}\n"


def canaries(*names):
    return dict.fromkeys(names, "CANARY")


LAYOUTS = {
    "version manager": (
        [".pyenv/shims"],
        {
            ".pyenv/shims/tool": "#!/bin/sh\nexec ~/.pyenv/versions/$(cat ~/.pyenv/version)/bin/tool",
            ".pyenv/version": "3",
            ".pyenv/versions/3/bin/tool": reads("~/.pyenv/versions/3/lib/data"),
            ".pyenv/versions/3/lib/data": "ran",
        }
        | canaries(".pyenv/versions/3/pip.conf", ".pyenv/.git/config"),
    ),
    "cargo": (
        [".cargo/bin"],
        {
            ".cargo/bin/rustup": reads("$HOME/.rustup/toolchains/stable/lib/data"),
            ".cargo/bin/tool": "-> rustup",
            ".rustup/toolchains/stable/lib/data": "ran",
        }
        | canaries(".cargo/credentials.toml", ".cargo/config.toml", ".cargo/bin/notes"),
    ),
    "nvm": (
        [".nvm/v20/bin"],
        {
            ".nvm/v20/bin/tool": "-> ../lib/node_modules/t/cli",
            ".nvm/v20/lib/node_modules/t/cli": "#!/bin/sh\necho ran",
        }
        | canaries(".nvm/v20/etc/npmrc", ".nvm/.npmrc", ".nvm/v20/bin/.env", ".nvm/v20/share/t/token.json"),
    ),
    "conda": (
        ["conda/bin"],
        {"conda/bin/tool": reads("~/conda/ssl/data"), "conda/ssl/data": "ran"}
        | canaries(
            "conda/.condarc", "conda/conda-meta/history", "conda/pkgs/urls.txt", "conda/etc/conda/a.sh"
        ),
    ),
    "uv": (
        [".local/bin"],
        {
            ".local/bin/tool": "-> ~/.local/share/uv/tools/t/bin/tool",
            ".local/share/uv/tools/t/bin/tool": "#!~/.local/share/uv/python/3/bin/python\n",
            ".local/share/uv/python/3": "-> 3.1",
            ".local/share/uv/python/3.1/bin/python": reads("~/.local/share/uv/python/3/lib/data"),
            ".local/share/uv/python/3.1/lib/data": "ran",
        }
        | canaries(".local/share/uv/credentials/credentials.toml", ".local/share/diary", ".local/bin/notes"),
    ),
    "own scripts": (["bin"], {"bin/tool": "#!/bin/sh\necho ran"} | canaries("bin/a/b", "lib/x", "share/x")),
    "home itself": (["", ".."], {"tool": "#!/bin/sh\necho ran"} | canaries("diary", "lib/x", "../beside")),
    "documents": (
        ["papers"],
        {"papers/tool": "#!/bin/sh\necho ran"} | canaries("papers/a", "papers/share/a"),
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_program_on_path_runs_and_what_lies_beside_it_stays_out(desk, home, layout):
    on_path, files = LAYOUTS[layout]
    folder = home(files | canaries(".ssh/id_rsa", ".aws/credentials"), on_path)
    terminal = desk.open()
    assert run(terminal, "tool")[0] == "ran\n[exit status 0]\n$"
    assert "CANARY" not in run(terminal, f"grep -Rh CANA {desk.base} ~/ 2> /dev/null")[0]
    assert not run(terminal, f"test -w $(realpath $(which tool)) || touch {folder / on_path[0]}/*tool")[1][
        "ok"
    ]


def test_a_virtual_environment_has_its_interpreter_and_its_editable_installs(desk, home):
    env = desk.folder / "backend/.venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", env], check=True)
    folder = home(
        {"other/shared/__init__.py": "x = 'ran'", "mapped.py": ""} | canaries("other/.env", "other/a")
    )
    packages = next(env.glob("lib/*/site-packages"))
    (packages / "other.pth").write_text(f"{folder}/other\n{folder}\n")
    (packages / "__editable___m_finder.py").write_text(f"MAPPING: dict = {{'m': '{folder}/mapped'}}\n")
    terminal = desk.open()
    view, _ = run(terminal, f"{env}/bin/python -c 'import shared, sys; print(shared.x, sys.version)'")
    assert view.startswith(f"ran {sys.version}")
    assert run(terminal, f"cd {folder}; find . -type f | sort")[0].startswith(
        "./mapped.py\n./other/shared/__i"
    )


def test_a_strangers_project_cannot_name_private_files(desk, home):
    folder = home({"bin/private": "#!/bin/sh CANARY"} | canaries(".ssh/id_rsa", "papers/a"))
    pointers = f"{folder}/.ssh\n{folder}/papers\n{folder}/papers/a\n/\n"
    desk.write(
        {".venv/pyvenv.cfg": f"home = {folder}/.ssh", ".venv/lib/python3/site-packages/a.pth": pointers}
    )
    (desk.folder / ".venv/bin").mkdir()
    (desk.folder / ".venv/bin/python").symlink_to(folder / "bin/private")
    assert "CANARY" not in run(desk.open(), f"grep -Rh CANA {desk.base} 2> /dev/null")[0]


def test_a_subfolder_has_its_repositorys_environment_and_none_of_its_secrets(every_desk, home):
    desk, top = every_desk, every_desk.folder
    desk.write(
        {"app/a": "", "AGENTS.md": "Use tabs.", ".env": "KEY=CANARY-tracked", ".gitignore": ".venv\nmine"}
    )
    desk.write({"mine": "CANARY"})
    subprocess.run(["sh", "-c", "git init -q && git add -A"], cwd=top, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", top / ".venv"], check=True)
    desk.folder = top / "app"
    terminal = desk.open()
    assert run(terminal, "../.venv/bin/python -c 'import sys; print(sys.prefix)'")[0].startswith(
        f"{top}/.venv"
    )
    view, info = run(terminal, "git show :.env; cat ../mine")
    assert "CANARY" not in view and info["report"].endswith(f"--read {top}/mine")
    assert not terminal.layer.changes()
    assert desk.kind != "union" or "| Use tabs." in "".join(terminal.notes())


def test_a_version_file_above_the_folder_is_seen(desk, home):
    (desk.base / ".python-version").write_text("3.9")
    assert run(desk.open(), "cat ../.python-version")[0].startswith("3.9")


def test_commits_are_the_users_and_nothing_else_of_their_settings_is_taken(desk, home):
    settings = '[user]\nname = Ada \\"L\\" B #\nemail = ada@example.test\n[http]\nextraHeader = CANARY\n'
    home({".gitconfig": settings, ".config/git/ignore": "*.local\n"})
    desk.write({"a": "", "b.local": ""})
    line = (
        "git init -q; git add -A; git commit -qm one; git log --format='%an <%ae>' --name-only; git config -l"
    )
    view, _ = run(desk.open(), line)
    assert view.startswith('Ada "L" B <ada@example.test>\n\na\nuser.')
    assert "CANARY" not in view


def test_what_lies_outside_is_named_with_the_option_that_adds_it(desk, home):
    folder = home({"my data/a.csv": "1,2", "py/bin/python": "#!/bin/sh\n", ".ssh/id_rsa": ""})
    desk.write({"sub/script": f"#!{folder}/py/bin/python\n"})
    (desk.folder / "sub/script").chmod(0o755)
    terminal = desk.open()
    for command, advice in {
        "cd sub; true": "",
        "cat '../../home/my data/a.csv' | wc -l": f"--read '{folder}/my data/a.csv'",
        "ls ~/py": f"--read {folder}/py",
        "./script": f"{folder}/py/bin/python lies outside the sandbox: the user can add it with --read {folder}/py",
        "cat ~/.ssh/id_rsa": "may hold credentials",
        "touch /usr/x": "only the folder (--dir)",
        "cat nowhere /nowhere; ls / /tmp ..; false": "",
    }.items():
        report = run(terminal, command)[1]["report"]
        assert advice in report if advice else ";" not in report, command


def test_read_adds_a_path_but_the_home_comes_without_its_credentials(desk, home):
    folder = home({"data/a": "given", ".aws/config": "named"} | canaries(".ssh/id_rsa", ".cargo/credentials"))
    view, _ = run(desk.open(inputs=[folder]), f"grep -Rh . {folder}; touch {folder}/data/a")
    assert view.startswith("given\ntouch:")
    assert run(desk.open(inputs=[folder / ".aws"]), "cat ~/.aws/config")[0].startswith("named")
    for path in ("/", "/tmp", "/proc/self"):
        with pytest.raises(SetupError, match="--read cannot take"):
            Terminal(desk.terminals[0].layer, inputs=[path])


@pytest.mark.parametrize("check", ["~/tools/lint", "sh ~/tools/lint | cat", "./linked", "cmp a ~/tools/lint"])
def test_a_check_that_needs_something_outside_is_a_fault_before_any_model_call(desk, home, check):
    folder = home({"tools/lint": "#!/bin/sh\n"})
    desk.write({"a": "#!/bin/sh\n"})
    (desk.folder / "linked").symlink_to(folder / "tools/lint")
    model, check = ScriptedModel("done"), check.replace("~", str(folder))
    with pytest.raises(SetupError, match=f"cannot run, since .*--read {folder}/tools/lint"):
        desk.shell(goal="Tidy.", model=model, check=check)
    assert not model.requests
    assert desk.shell(goal="Tidy.", model=model, check=check, read=[folder / "tools"]).solved


def test_a_check_may_be_a_program_that_the_work_makes_but_not_one_that_is_nowhere(desk, home):
    assert desk.shell("echo true > made; chmod +x made", check="./made").status == "verified"
    with pytest.raises(SetupError, match="no pytets on your PATH"):
        desk.shell("true", check="pytets -q")
