"""A private health assistant over an Apple Health export (docs/health.md)."""
