"""One job for many rows: the model solves one, and its script does the rest (`--each`)."""
