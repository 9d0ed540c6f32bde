"""Data comes out of a page without the model typing it: `collect`, and `read` for files."""
