"""Requests for `rci do` that are carried out, and judged by the files, posts and answer that they leave."""

from . import chores, practice

SCORED, PRACTICE = chores.MAKERS, practice.MAKERS
