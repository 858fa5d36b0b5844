"""Failures whose message is written for the user."""


class LaymakerError(Exception):
    """A failure that the interfaces show as one line, without a traceback."""


class InputError(LaymakerError):
    """What the user gave or asked for can't be used."""


class UnavailableError(LaymakerError):
    """A model or a service that the request needs can't be reached."""
