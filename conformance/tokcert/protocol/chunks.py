"""Comparing a stream's chunks. A string in an oracle stands for any chunks that spell it."""

Chunks = list[str]


def chunks_agree(expected: Chunks | str, actual: Chunks) -> bool:
    return expected == ("".join(actual) if isinstance(expected, str) else actual)


def text_or_chunks(expected: Chunks | str, actual: Chunks) -> tuple[Chunks | str, Chunks | str]:
    """The joined texts if those differ, since when a chunk came is then beside the point."""
    texts = "".join(expected), "".join(actual)
    return texts if texts[0] != texts[1] else (expected, actual)
