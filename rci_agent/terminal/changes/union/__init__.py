"""A file system of our own, served through FUSE, that shows the real folder with the sandbox's changes.

The kernel's overlay file system lets only root rename without copying. Here a rename moves a name in memory.
These modules run in a process of their own, which must start quickly, so they import very little.
"""
