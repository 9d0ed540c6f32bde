"""Hugging Face models that each do one task, run locally. Torch is imported only when one runs."""

from rci_agent.experts.catalogue import INSTALL_HINT, Catalogue, Expert, installed
from rci_agent.experts.doubts import doubt_about
from rci_agent.experts.tasks import TASKS, ExpertError

__all__ = ["INSTALL_HINT", "TASKS", "Catalogue", "Expert", "ExpertError", "doubt_about", "installed"]
