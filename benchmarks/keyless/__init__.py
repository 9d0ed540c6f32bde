"""The recipe for the built-in model's reader and picker (README.md)."""
