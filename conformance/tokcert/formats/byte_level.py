"""GPT-2's printable character for each byte (rule 0212.stand-ins)."""

_PRINTABLE = (*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100))
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]
_STAND_INS = {byte: 0x100 + rank for rank, byte in enumerate(_OTHERS)}
_BYTES = {stand_in: byte for byte, stand_in in _STAND_INS.items()}


def spell_bytes(data: bytes) -> str:
    return data.decode("latin-1").translate(_STAND_INS)


def bytes_of(entry: str) -> bytes:
    """An entry with a character that stands for no byte is taken as it is."""
    try:
        return entry.translate(_BYTES).encode("latin-1")
    except UnicodeEncodeError:
        return entry.encode(errors="replace")
