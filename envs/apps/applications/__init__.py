"""A module for each application: how it is started, how its data is read, and its jobs."""
