"""Reads what a 64-bit, little-endian ELF file asks of the dynamic loader."""

import struct
from dataclasses import dataclass

_SHT_DYNAMIC = 6
_DT_NEEDED = 1
_DT_RPATH = 15
_DT_RUNPATH = 29
_SECTION = struct.Struct("<4xI16xQQI20x")  # type, offset, size, link
_ENTRY = struct.Struct("<qQ")  # tag, value


@dataclass(frozen=True)
class Dynamic:
    needed: list[str]
    search_path: str  # Folders with colons between them; empty if there are none.


def read_dynamic(image: bytes) -> Dynamic:
    if not image.startswith(b"\x7fELF\x02\x01"):
        raise ValueError("it is not a 64-bit, little-endian ELF file")
    table, count = struct.unpack_from("<Q12xH", image, 0x28)
    sections = list(_SECTION.iter_unpack(image[table : table + count * _SECTION.size]))
    needed, search_path = [], ""
    for kind, offset, size, link in sections:
        if kind != _SHT_DYNAMIC:
            continue
        for tag, value in _ENTRY.iter_unpack(image[offset : offset + size]):
            start = sections[link][1] + value
            if tag == _DT_NEEDED:
                needed.append(_text_at(image, start))
            elif tag in (_DT_RPATH, _DT_RUNPATH):
                search_path = _text_at(image, start)
    return Dynamic(needed, search_path)


def _text_at(image: bytes, start: int) -> str:
    return image[start : image.index(b"\0", start)].decode()
