"""A bash in a sandbox, on a private layer over a folder, with a preview and an undo."""
