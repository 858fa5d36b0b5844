"""The deployable project: settings, URLs, servers and the `laymaker` command."""
