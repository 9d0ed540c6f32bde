"""An agent that operates a computer from a sentence. The Python API is in `rci_agent.api`."""
