"""RCI as small, fresh questions, which is how the built-in model does plain instructions."""
