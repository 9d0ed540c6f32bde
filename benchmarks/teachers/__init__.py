"""Scripted teachers for MiniWoB++: proof that each task can be done from the page view, and training data.

A teacher is given the goal and the view's text, and answers with instructions. Its score is not the agent's.
"""

from teachers import clicks, dates, drags, feeds, flights, forms, games, geometry, reading, shapes
from teachers.lesson import LESSONS
from teachers.teacher import Teacher

__all__ = [
    "LESSONS",
    "Teacher",
    "clicks",
    "dates",
    "drags",
    "feeds",
    "flights",
    "forms",
    "games",
    "geometry",
    "reading",
    "shapes",
]
