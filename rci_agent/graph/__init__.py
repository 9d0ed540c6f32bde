"""One goal across browser, terminal, tools and experts, as a task graph. `graph.do.do` is the way in."""
