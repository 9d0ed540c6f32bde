"""Prompt templates and example plans."""
