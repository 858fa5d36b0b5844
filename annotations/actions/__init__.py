"""Every write. Pages, the API, commands and jobs all come through here, inside a Project's scope."""
