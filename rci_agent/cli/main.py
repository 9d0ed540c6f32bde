"""The entry point. Commands import the product only when they run, so that `--help` is instant."""

import atexit
import gc
import io
import math
import signal
import sys
import time
from importlib import import_module
from types import FrameType

import click

from rci_agent.errors import Fault, SetupError

ECHO_S = 0.5
COMMANDS = "bench report browse look shell apply undo do write health mcp tune doctor".split()  # noqa: SIM905


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"rci_agent.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="rci-agent")
def rci() -> None:
    """Operate a browser or a terminal from a sentence: plan, critique, revise, act."""


class _Interrupts:
    """A wrapper such as `timeout` passes Ctrl-C on a second time, which must not cut the saving short."""

    def __init__(self) -> None:
        self._last = -math.inf

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if time.monotonic() - self._last > ECHO_S:
            self._last = time.monotonic()
            raise KeyboardInterrupt


def main() -> None:
    # Seeking garbage among the modules, as they load and again at the exit, is a fifth of a short command.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # A polite kill unwinds as Ctrl-C does, in a background job too, so that what is finished is kept.
    interrupts = _Interrupts()
    for polite in (signal.SIGINT, signal.SIGTERM):
        signal.signal(polite, interrupts)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(rci(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), 2)
    except SetupError as error:
        _fail(str(error), 2)
    except Fault as error:
        _fail(str(error), 3)
    except OSError as error:  # above all, a full disk
        _fail(
            f"{error.strerror or error}: {error.filename}"
            if error.filename
            else str(error.strerror or error),
            3,
        )
    except click.Abort:
        _fail("interrupted; what was finished is kept", 130)


def _fail(message: str, code: int) -> None:
    click.echo(f"rci: {' '.join(message.split())}", err=True)
    sys.exit(code)
