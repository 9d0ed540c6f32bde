"""The models that the agent can think with."""
