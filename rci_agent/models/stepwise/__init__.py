"""The two small models that do plain instructions: one reads a goal, and one picks each step's target."""
