"""Explicit goals on pages of real component libraries and on real applications. See README.md."""
