"""The process that mounts a view where only its sandboxes see it, and serves it until its input closes."""

import ctypes
import marshal
import os
import resource
import sys
from _thread import LockType, allocate_lock, start_new_thread

from rci_agent.terminal.changes.union.nodes import Shown, ViewNode
from rci_agent.terminal.changes.union.protocol import Responder
from rci_agent.terminal.changes.union.survey import Surveyor
from rci_agent.terminal.changes.union.view import View

NEW_MOUNTS, NEW_USERS = 0x20000, 0x10000000
NO_SETUID_OR_DEVICES, RECURSIVE_SLAVE = 2 | 4, 0x4000 | 0x80000


def main() -> None:
    """Each request and each answer is one marshalled value. The first request says what to mount."""
    device_path, mount_point, store, areas, top, list_tracked = marshal.load(sys.stdin.buffer)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    shown: Shown = {}
    for area in areas:
        _show(shown, area, None)
    if list_tracked:
        _show(shown, f"{top}/.git", {})
        areas = [top, *(area for area in areas if not area.startswith(f"{top}/"))]

    def show_tracked(folder: ViewNode, name: str) -> None:
        """Around a repository's subfolder, git must find its files, or it would take them for deleted."""
        if list_tracked and f"{folder.source}/".startswith(f"{top}/"):
            import subprocess

            tracked = subprocess.run(list_tracked, capture_output=True, check=False).stdout
            list_tracked.clear()
            for path in os.fsdecode(tracked).split("\0")[:-1]:
                _show(shown, f"{top}/{path}", {})

    view, turn = View(shown, store, show_tracked), allocate_lock()
    device, own_users = _mount(device_path, mount_point)
    _answer(own_users)
    start_new_thread(_take_requests, (Surveyor(view, areas), turn))
    Responder(view, device).serve(turn)


def _show(shown: Shown, path: str, inside: Shown | None) -> None:
    *folders, last = path.strip("/").split("/")
    for name in folders:
        if (inner := shown.setdefault(name, {})) is None:
            return
        shown = inner
    shown.setdefault(last, inside)


def _mount(device_path: str, mount_point: str) -> tuple[int, bool]:
    """Returns the open device, and whether mounting took a user namespace, as it does for all but root."""
    libc, user, group = ctypes.CDLL(None, use_errno=True), os.geteuid(), os.getegid()

    def require(result: int) -> None:
        if result:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    if own_users := libc.unshare(NEW_MOUNTS) != 0:
        require(libc.unshare(NEW_USERS | NEW_MOUNTS))
        settings = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in settings.items():
            with open(f"/proc/self/{name}", "w") as file:  # noqa: PTH123
                file.write(text)
    require(libc.mount(None, b"/", None, ctypes.c_ulong(RECURSIVE_SLAVE), None))
    device = os.open(device_path, os.O_RDWR)
    options = f"fd={device},rootmode=40000,user_id={user},group_id={group},default_permissions"
    flags = ctypes.c_ulong(NO_SETUID_OR_DEVICES)
    require(libc.mount(b"rci", os.fsencode(mount_point), b"fuse", flags, options.encode()))
    return device, own_users


def _take_requests(surveyor: Surveyor, turn: LockType) -> None:
    try:
        while True:
            method, arguments = marshal.load(sys.stdin.buffer)
            with turn:
                try:
                    _answer((getattr(surveyor, method)(*arguments), None))
                except OSError as error:
                    _answer((None, (error.errno, error.strerror, error.filename)))
    finally:
        os._exit(0)


def _answer(value: object) -> None:
    """It is packed twice, since one string of bytes is far quicker to read from a pipe."""
    marshal.dump(marshal.dumps(value), sys.stdout.buffer)  # type: ignore[arg-type]
    sys.stdout.buffer.flush()
