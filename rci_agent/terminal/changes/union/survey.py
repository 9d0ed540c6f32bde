"""What a view holds, told as plain data. All paths are absolute."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress

from rci_agent.terminal.changes.union.nodes import ViewNode
from rci_agent.terminal.changes.union.view import View, links_of

# The fields of `Held`, in its order.
Row = tuple[int, int, int | None, int, int, int, str, bool, str, str, dict[str, bytes] | None]


class Surveyor:
    def __init__(self, view: View, areas: Sequence[str]) -> None:
        """`areas` are the folders that can be changed."""
        self._view, self._areas = view, areas
        self._all_names_known: set[ViewNode] = set()

    def survey(self, whole: bool) -> dict[str, Row | None]:
        """Each path that was touched, after its folder. `whole` adds all that moved along with a folder."""
        self._find_other_names()
        rows: dict[str, Row | None] = {}
        waiting = [(area, self._at(area)) for area in self._areas]
        while waiting:
            path, node = waiting.pop()
            rows[path] = _row_of(node, path) if node else None
            if node and node.is_folder:
                moved = whole and node.source and node.source != path
                names = self._view.listing(node) if moved else node.placed
                children = ((name, self._view.find(node, name)) for name in names)
                waiting += [
                    (f"{path}/{n}", child) for n, child in children if not self._is_stand_in(node, n, child)
                ]
        return rows

    def restore(self, rows: dict[str, Row | None], store: str) -> None:
        """Take on another view's changes. Its `store` is only read."""
        nodes: dict[int, ViewNode] = {}
        for path, row in rows.items():
            above, _, name = path.rpartition("/")
            folder = self._at(above)
            if folder and folder.shown is not None and row and row[7]:
                self._view.find(folder, name)  # which may show more in that folder
                folder.shown.setdefault(name, {})
            assert folder
            node = folder.placed[name] = row and (nodes.get(row[4]) or self._node_like(row))
            if node and row:
                nodes[row[4]] = node
                node.mode, node.size, node.modified, node.changed, _, links = row[:6]
                data, node.target, node.attributes = row[8:]
                node.data = data and os.path.join(store, data)  # noqa: PTH118
                node.extra_links = links - (node.real.st_nlink if node.real else 0)
                node.places.append((folder, name))
                node.shown = folder.shown.get(name) if folder.shown and node.source == path else None

    def news(self) -> list[tuple[list[str], int, list[str], int, bool]]:
        """For each file or folder that was changed since the last call: its paths and size, then and now."""
        earlier, self._view.earlier = self._view.earlier, {}
        return [(*then, list(node.paths()), node.length, node.is_folder) for node, then in earlier.items()]

    def first_seen(self, paths: Sequence[str]) -> list[tuple[int, ...] | None]:
        return list(map(self._view.first_seen.get, paths))

    def _is_stand_in(self, folder: ViewNode, name: str, child: ViewNode | None) -> bool:
        """Over a hidden file, bubblewrap makes a link or an empty file, to show a tool there."""
        return (not child or bool(child.target) or not child.length) and bool(self._view.hidden(folder, name))

    def _node_like(self, row: Row) -> ViewNode:
        origin, is_origin = row[6:8]
        with suppress(OSError):  # it has been removed meanwhile
            if is_origin:
                return self._view.node_for(origin, os.lstat(origin))
        node = ViewNode(mode=row[0])
        self._view.nodes[node.number] = node
        return node

    def _at(self, path: str) -> ViewNode | None:
        node: ViewNode | None = self._view.root
        for name in filter(None, path.split("/")):
            node = node and self._view.find(node, name)
        return node

    def _find_other_names(self) -> None:
        """A write reaches every hard link in the folder, including those that nobody has looked up."""
        changed = (node for node in self._view.linked.values() if node.data or not node.places)
        written = {node for node in changed if links_of(node) > len(node.places)} - self._all_names_known
        inodes = {node.real.st_ino for node in written if node.real}
        self._all_names_known |= written
        for folder, name, inode in self._everything() if inodes else ():
            if inode in inodes:
                self._view.find(folder, name)

    def _everything(self) -> Iterator[tuple[ViewNode, str, int]]:
        folders = list(map(self._at, self._areas))
        while folders:
            if folder := folders.pop():
                with suppress(PermissionError):
                    for name, (inode, kind) in self._view.listing(folder).items():
                        folders += [self._view.find(folder, name)] if kind == stat.S_IFDIR else []
                        yield folder, name, inode


def _row_of(node: ViewNode, path: str) -> Row:
    if node.source:
        node.refresh()
    modified = node.modified if node.source == path else node.times[0]
    status = node.full_mode, node.length, modified, node.times[1], node.number, links_of(node)
    return *status, node.origin, bool(node.source), node.data, node.target, node.attributes
