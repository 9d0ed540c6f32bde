"""From the traces of solved episodes to an adapter for the embedded model."""
