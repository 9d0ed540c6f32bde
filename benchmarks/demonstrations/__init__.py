"""Training traces for the embedded model: the teachers' episodes, with deliberate mistakes and variety."""
