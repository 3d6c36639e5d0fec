"""A user's file as text."""

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]  # the last fits any bytes


def decoded(data: bytes, encoding: str | None = None) -> str:
    if encoding:
        return data.decode(encoding, "replace")
    # With no sample of the text to judge, the first that fits wins. Errors look too little like prose.
    matches = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    return str(matches.best())
