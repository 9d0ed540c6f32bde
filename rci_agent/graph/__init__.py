"""One goal across browser, terminal, tools and experts, as a task graph. `graph.chore.do` is the way in."""
