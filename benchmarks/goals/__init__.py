"""Training data for the embedded model's planner: goals as people type them, each with its plan."""
