"""Benchmark runs: tasks, runner, scores and report."""
