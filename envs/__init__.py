"""What the agent is run on: suites, their budgets and published scores."""
