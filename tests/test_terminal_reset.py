"""A bare `Terminal` is a Gymnasium environment, so each `reset` starts from the folder as it is."""

from contextlib import closing

import pytest

from rci_agent.api import Terminal, make_layer
from rci_agent.terminal.changes.disk_layers import Copy


@pytest.mark.parametrize("new_layer", [make_layer, Copy])
def test_reset_forgets_the_last_episodes_files_and_variables(tmp_path, new_layer):
    (folder := tmp_path / "folder").mkdir()
    (folder / "kept.txt").write_text("first\n")
    with closing(new_layer(folder, tmp_path / "layer")) as layer, closing(Terminal(layer)) as terminal:
        first, _ = terminal.reset()
        terminal.step("run rm kept.txt; mkdir made; cd made; export LEFT=over")

        assert terminal.reset()[0] == first
        assert layer.changes() == []
        assert "kept.txt,first,." in terminal.step('run echo "$(ls),$(cat kept.txt),$LEFT."')[0]
        terminal.step("run touch new")
        assert [change.path for change in layer.changes()] == ["new"]
