"""Sets as the bits of Python integers, where one operation handles a whole class."""

from collections.abc import Iterable, Iterator

import numpy as np

from teachopt.core.matrices import Indices, Mask, batches
from teachopt.core.pacing import Check


def row_bits(matrix: Mask) -> list[int]:
    """Each row as an integer whose bit j is its column j."""
    packed = np.packbits(matrix, axis=1, bitorder="little")
    width = packed.shape[1]
    data = packed.tobytes()
    return [
        int.from_bytes(data[row * width : (row + 1) * width], "little")
        for row in range(len(packed))
    ]


def members(bits: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    while bits:
        bit = bits & -bits  # in two's complement, only the lowest set bit survives
        yield bit.bit_length() - 1
        bits ^= bit


def indices(bits: int) -> Indices:
    """Like `members`, and faster for large sets."""
    byte_count = (bits.bit_length() + 7) // 8
    data = np.frombuffer(bits.to_bytes(byte_count, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(data, bitorder="little"))


def bits_of(mask: Mask) -> int:
    return row_bits(mask[None])[0]


def bits_at(positions: Iterable[int], count: int) -> int:
    """The set of these positions, out of `count`."""
    mask = np.zeros(count, bool)
    mask[list(positions)] = True
    return bits_of(mask)


def transposed(rows: list[int], check: Check) -> list[int]:
    """The columns of a square matrix of bits. Only a few are unpacked at a time."""
    count, width = len(rows), (len(rows) + 7) // 8
    data = b"".join(row.to_bytes(width, "little") for row in rows)
    packed = np.frombuffer(data, np.uint8).reshape(count, width)
    columns = []
    for part in batches(width, count):
        check()
        bits = np.unpackbits(np.ascontiguousarray(packed[:, part].T), axis=0, bitorder="little")
        columns += row_bits(bits.view(bool))
    return columns[:count]


def lowest(bits: int) -> int:
    """The first of `members`, or −1 for the empty set."""
    return (bits & -bits).bit_length() - 1
