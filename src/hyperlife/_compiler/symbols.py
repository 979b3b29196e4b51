"""What an object file needs from outside. Code generation adds calls that the IR does not show."""

import struct

# What LLVM may refer to on its own account, and every process has.
_EVERYWHERE = {"memset", "memcpy", "memmove", "bzero", "memset_pattern16"}
_EVERYWHERE |= {"chkstk", "chkstk_darwin", "fltused", "GLOBAL_OFFSET_TABLE_"}


def unavailable_symbols(code: bytes) -> set[str]:
    return undefined_symbols(code) - _EVERYWHERE


def undefined_symbols(code: bytes) -> set[str]:
    """Their names, less leading underscores. A JIT's objects are ELF everywhere but on macOS."""
    starts = _in_elf(code) if code.startswith(b"\x7fELF") else _in_mach_o(code)
    return {code[at : code.index(0, at)].decode().lstrip("_") for at in starts} - {""}


def _in_elf(code: bytes) -> list[int]:
    first, size, count = struct.unpack_from("<Q10xHH", code, 0x28)
    # Each section's type, offset, size and link. Type 2 is the symbols, linked to their names.
    sections = [struct.unpack_from("<4xI16xQQI", code, first + n * size) for n in range(count)]
    return [
        sections[link][1] + name
        for kind, start, length, link in sections
        if kind == 2
        for name, section in struct.iter_unpack("<I2xH16x", code[start : start + length])
        if not section
    ]


def _in_mach_o(code: bytes) -> list[int]:
    at = 32
    while (command := struct.unpack_from("<II", code, at))[0] != 2:  # LC_SYMTAB
        at += command[1]
    start, count, names = struct.unpack_from("<III", code, at + 8)
    symbols = struct.iter_unpack("<IB11x", code[start : start + 16 * count])
    return [names + name for name, kind in symbols if not kind & 0x0E]
