"""The `rci` command. Only this package prints."""
