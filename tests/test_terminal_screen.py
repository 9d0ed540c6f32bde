"""The terminal as a person would use it."""

import hashlib
import shutil
import subprocess
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_terminal_kit import do, processes_with, run

from rci_agent.runtime.secrets import Secrets
from rci_agent.terminal.sandbox.limits import Limits
from rci_agent.terminal.screen import Screen

pytest_plugins = ["test_terminal_kit"]


def test_the_view_is_the_last_command_with_its_status(desk):
    terminal = desk.open()
    assert terminal.observe() == "$"
    assert run(terminal, "mkdir sub; cd sub; colour=red")[1]["report"] == "exit status 0; made sub/"
    assert run(terminal, "printf $colour")[0] == "red\n[exit status 0]\nsub $"
    view, info = run(terminal, "(exit 7)")
    assert (info["ok"], info["report"]) == (False, "exit status 7")
    assert "[exit status 7]" in view
    assert run(terminal, "# only a comment")[1]["ok"]


@pytest.mark.parametrize(
    "text",
    [
        "a\tb\t\tc",
        "one\n\ttwo\n",
        "wow!! !$ ^a^b",
        "x" * 90_000,
        "é 日本 👨‍👩‍👧",
        "cr\r esc\x1b[201~ del\x7f \x04\x15",
    ],
    ids=["tabs", "lines", "history", "long", "unicode", "controls"],
)
def test_a_command_arrives_as_written(desk, text):
    quoted = text.replace("$", "\\$")
    view, _ = run(desk.open(), f'printf %s "{quoted}" | sha256sum')
    assert hashlib.sha256(text.encode()).hexdigest() in view


def test_what_cannot_be_typed_is_refused(desk):
    terminal = desk.open()
    assert "$'\\x03'" in run(terminal, "echo \x03")[1]["report"]
    assert "surrogate" in run(terminal, "echo \ud800")[1]["report"]
    assert "no key" in do(terminal, "press hyper+x")[1]["report"]
    assert run(terminal, "echo fine")[0] == "fine\n[exit status 0]\n$"


@pytest.mark.parametrize(
    "reader",
    [
        "read -p 'Name? ' x; echo \"got $x\"",
        "sh -c 'printf \"Name? \"; read x < /dev/tty; echo got $x' < /dev/null",
        'python3 -c \'print("got", input("Name? "))\'',
        'python3 -c \'import getpass; print("got", getpass.getpass("Name? "))\' | cat',
        *(
            f'python3 -c \'import selectors as s; print("Name?"); w = s.{kind}Selector(); '
            'w.register(0, 1); w.select(); print("got", input())\''
            for kind in ("Select", "Poll", "Epoll")
        ),
    ],
)
def test_a_prompt_returns_and_can_be_answered(desk, reader):
    terminal = desk.open()
    view, info = run(terminal, reader)
    assert (info["ok"], info["report"]) == (True, "waiting for input")
    assert view.startswith("Name?")
    do(terminal, "type Ada")
    view, info = do(terminal, "press enter")
    assert "got Ada" in view
    assert info["report"] == "exit status 0"


def test_a_silent_command_is_not_taken_for_a_prompt(desk):
    view, _ = run(desk.open(), "printf 'Working: '; sleep 0.7 | cat; echo finished")
    assert view.endswith("Working: finished\n[exit status 0]\n$")


def test_a_long_answer_is_not_cut_by_the_terminal(desk):
    terminal = desk.open()
    run(terminal, "head -1 | wc -c")
    assert "\n10001\n" in run(terminal, "y" * 10_000)[0]


def test_a_command_may_take_several_steps(desk):
    terminal = desk.open()
    for line in ("cat -A <<END", "a\tb"):
        assert run(terminal, line)[1]["report"] == "waiting for input"
    assert "a^Ib$" in run(terminal, "END")[0]
    run(terminal, "cat")
    assert do(terminal, "press ctrl+c")[1]["report"] == "exit status 130"


@pytest.mark.skipif(not (shutil.which("less") and shutil.which("vi")), reason="needs less and vi")
def test_keys_drive_a_pager_and_an_editor(desk):
    desk.write({"note": "one\ntwo\n"})
    terminal = desk.open()
    assert "\n500\n" not in run(terminal, "seq 500 | less")[0]
    assert "\n500\n" in do(terminal, "press shift+g")[0]
    assert do(terminal, "press q")[1]["report"] == "exit status 0"
    assert "one\ntwo" in run(terminal, "vi note")[0]
    assert "row 2, column 1" in do(terminal, "press arrowdown")[0]
    for line in ('type "ithirty-"', "press escape", "run :wq"):
        do(terminal, line)
    assert "one\nthirty-two\n" in run(terminal, "cat note")[0]


def test_a_repositorys_blocking_pager_and_editor_are_not_waited_for(desk):
    subprocess.run(["git", "init", "-q", desk.folder], check=True)
    terminal = desk.open()
    run(terminal, "git config core.pager 'sleep 999'; git config core.editor 'sleep 999 #'")
    assert "first" in run(terminal, "touch a; git add a; git commit -qm first; git log")[0]
    view, info = run(terminal, "touch b; git add b; git commit")
    assert info["report"] == "exit status 1; made b"
    assert "empty commit message" in view


def test_a_background_server_is_reached_by_the_next_step(desk):
    desk.write({"page": "served"})
    terminal = desk.open()
    assert run(terminal, "python3 -u -m http.server -b 127.0.0.1 48613 &")[1]["ok"]
    while "Serving" not in terminal.observe():
        do(terminal, "wait")
    view, _ = run(terminal, "exec 3<>/dev/tcp/127.0.0.1/48613; printf 'GET /page\\r\\n\\r\\n' >&3; cat <&3")
    assert "served" in view
    terminal.close()
    assert not processes_with("48613")


def test_a_flood_in_the_background_does_not_hold_up_a_step(desk):
    terminal = desk.open()
    assert run(terminal, "yes &")[1]["ok"]
    assert run(terminal, "kill %1; wait; (exit 4)")[1]["report"] == "exit status 4"


def test_fifty_megabytes_keep_their_head_and_tail_in_bounded_memory(desk):
    terminal = desk.open()
    tracemalloc.start()
    view, info = run(
        terminal, "echo FIR''ST; yes $(printf %01000d 0) | head -c 50000000; echo; ls /no''where"
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert len(view) <= terminal.view_limit
    assert all(part in view for part in ("FIRST", "left out", "/nowhere", "[exit status 2]"))
    assert not info["ok"]


def test_one_huge_line_and_invalid_bytes(desk):
    terminal = desk.open()
    view, _ = run(terminal, "printf 'BEG''IN%01000000dE''ND' 0")
    assert len(view) <= terminal.view_limit
    assert "BEGIN000" in view
    assert "000END" in view
    assert "a\ufffd\ufffdb c\n" in run(terminal, r"printf 'a\377\376b \001\033]c\n'")[0]
    assert "\nstill here\n" in run(terminal, "head -c 3000 /bin/ls; echo; echo; echo still here")[0]


def test_the_shell_survives_what_people_do_to_it(desk):
    terminal = desk.open()
    for change in (
        "PS1='new> '",
        "export TERM=dumb",
        "set -x",
        "set +x; set -o vi",
        "bash",
        "exec > /dev/null",
    ):
        assert run(terminal, change)[1]["ok"]
        assert run(terminal, "(exit 3)\t# !x")[1]["report"] == "exit status 3", change


def test_a_shell_that_exits_is_replaced(desk):
    terminal = desk.open()
    _, info = run(terminal, "touch kept; exit 5")
    assert not info["ok"]
    assert "exited with status 5" in info["report"]
    assert "kept\n" in run(terminal, "ls")[0]


def test_a_command_that_never_ends_is_stopped(desk):
    terminal = desk.open(limits=Limits(command_seconds=2))
    _, info = run(terminal, "kept=yes; sleep 999")
    assert not info["ok"]
    assert "time limit of 2 s" in info["report"]
    assert "did not reach its end" in terminal.output("")
    assert "yes\n" in run(terminal, "echo $kept")[0]
    assert "new shell" in run(terminal, "trap '' INT; sleep 48614")[1]["report"]
    assert not processes_with("48614")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*"\x1b[]?;019rHJKLMP@cmn#(\r\n\t\b\0x²日\u200d\x9b", "\x1b["]), max_size=40))
def test_no_output_breaks_the_screen(pieces):
    screen = Screen(str)
    screen.add("".join(pieces) + "\r\n\x18\x18\x1bcalive")
    assert screen.text(1000).endswith("alive")


@pytest.mark.parametrize(
    ("padding", "after"), [(0, 0), (150, 0), (3_960, 7_935), (15_990, 70_000), (31_990, 0), (40_000, 31_990)]
)
def test_a_secret_is_masked_before_any_wrap_or_cut(padding, after):
    screen = Screen(Secrets({"KEY": "QWJZ-XKVB-QWJZ-XKVB"}).redact)
    screen.add("." * padding + "QWJZ-XK\x1b[31m\x1b[KVB-QWJZ-XKVB" + "." * after)
    assert not set(screen.text(12_000)) & set("QWJZXVB")
