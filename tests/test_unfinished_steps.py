"""Work that was refused, sent back or cut short never passes for done, in a result, a folder or a script."""

import threading
from pathlib import Path

import pytest

from rci_agent.api import Unattended, open_browser, open_shell
from rci_agent.terminal.chore import apply
from rci_agent.terminal.sandbox.process import Sandbox

YES = Unattended(yes=True)
FORM = "<form method=post action=/sent><label>Mail <input name=mail {}></label><button>Go on</button></form>"


class Person(Unattended):
    """Says no to all that is risky."""

    asked = threading.Event()

    def allow(self, question):
        if question.kind == "risk":
            self.asked.set()
        return super().allow(question)


def script_lines(session):
    return Path(session.run_dir, "script.txt").read_text().splitlines()[1:]


def test_a_refusal_fails_done_and_a_refused_autosave_stops_the_script(site):
    saves = "setTimeout(() => fetch('/save', {method: 'POST', body: this.value}), 1100)"
    site["/"] = (
        FORM.format("") + f'<label>Note <input oninput="clearTimeout(this.t); this.t = {saves}"></label>'
    )
    with open_browser(site.url, approver=(person := Person())) as browser:
        assert not browser.act('click "Go on"')
        assert "not approved" in browser.act("done").report and browser.result.status == "declined"
        person.asked.clear()
        recorded = browser.act('fill "Note" "refused"')
        assert person.asked.wait(30)
        assert browser.act("goto /elsewhere")
    assert not site.posts
    if recorded:  # on a busy machine, the question may come within the step
        assert [line.split()[0] for line in script_lines(browser)] == ["fail", "fill", "goto", "done"]


def test_a_form_that_comes_back_with_an_invalid_field_was_not_taken(site):
    site["/"] = FORM.format("")
    site["/sent"] = lambda post: post.reply(
        "Thanks" if b"%40" in post.body else FORM.format("aria-invalid=true")
    )
    with open_browser(site.url, approver=YES) as browser:
        step = browser.act('click "Go on"')
        assert not step and '"Mail" marked as invalid' in step.report and not browser.act("done")
        assert (
            browser.act('fill "Mail" "a@b.example"') and browser.act('click "Go on"') and browser.act("done")
        )


def test_what_an_interrupted_command_was_rewriting_is_not_applied(tmp_path, monkeypatch):
    (tmp_path / "text").write_text("whole\n")
    read = Sandbox.read

    def interrupt_once_it_runs(sandbox, seconds):
        if "started" in (text := read(sandbox, seconds)):
            monkeypatch.setattr(Sandbox, "read", read)
            raise KeyboardInterrupt
        return text

    def tear(shell):
        monkeypatch.setattr(Sandbox, "read", interrupt_once_it_runs)
        with pytest.raises(KeyboardInterrupt):
            shell.act("run (echo half; echo sta''rted >&2; sleep 99) > text")

    with open_shell(tmp_path, approver=YES) as shell:
        tear(shell)
        assert shell.act("run true") and "half written" in shell.apply().report
        assert shell.act("run echo mended > text") and shell.apply()
        assert script_lines(shell)[0].startswith("fail")
        tear(shell)
    assert not apply(shell.run_dir, approver=YES)
    assert (tmp_path / "text").read_text() == "mended\n"


def test_a_conflict_ends_once_both_versions_are_equal(tmp_path):
    (file := tmp_path / "text").write_text("old\n")
    with open_shell(tmp_path, approver=YES) as shell:
        shell.act("run echo mine > text; echo new > other")
        file.write_text("theirs\n")
        assert "changed meanwhile" in shell.apply().report
        assert shell.act("run echo theirs > text") and shell.apply()
    assert file.read_text() == "theirs\n" and (tmp_path / "other").exists()
