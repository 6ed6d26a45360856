"""Everything that ccsdk raises on purpose."""


class CcsdkError(Exception):
    """The base of ccsdk's errors. The message is one line, fit to show to a user."""


class InputError(CcsdkError, ValueError):
    """An argument is out of range, or past a limit."""


class TextError(InputError):
    """The text cannot be drawn."""


class StyleError(InputError):
    """There is no such style."""


class PictureError(InputError):
    """The picture cannot be read."""


class BlankPictureError(PictureError):
    """The picture holds no writing."""


class ModelError(CcsdkError):
    """A model folder is missing, damaged or of an unknown format."""


class StorageError(CcsdkError, OSError):
    """A file cannot be written: the disk is full, or its folder is read-only."""


class ServerError(CcsdkError):
    """A call to a server failed for a reason other than its arguments. `status` is gRPC's name, such as UNAVAILABLE."""

    def __init__(self, message: str, status: str = "INTERNAL") -> None:
        super().__init__(message)
        self.status = status


class BackendError(CcsdkError, RuntimeError):
    """A back end cannot run here."""


class DoubtfulGlyphWarning(UserWarning):
    """A glyph did not read back as its character, however it was drawn."""
