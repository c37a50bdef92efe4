"""A sieve tells what a text cannot hold. It has a bit for the hash of each run of four bytes."""

from collections.abc import Iterable

_RUN = 4
_MIXER = 0x9E3779B1
_SMALLEST, _LARGEST = 64, 1 << 21
_AT_ONCE = 1 << 15  # with larger arrays, the system's allocator takes as long as the hashing


def sieve_of(folded: Iterable[bytes], room: int) -> bytes:
    """Its length is a power of two, and fits the `room` unless that is tiny."""
    import numpy  # only the workers pay for it

    length = 1 << min(max(room, _SMALLEST), _LARGEST).bit_length() - 1
    bits, shift = numpy.zeros(8 * length, bool), _shift(length)
    for text in _joined(folded):
        for start in range(0, len(text) - _RUN + 1, _AT_ONCE):
            count = min(_AT_ONCE, len(text) - _RUN + 1 - start)
            runs = numpy.ndarray((count,), "<u4", text, start, (1,))
            bits[(runs * numpy.uint32(_MIXER) >> shift).astype(numpy.intp)] = True
    return numpy.packbits(bits, bitorder="little").tobytes()


def hashes_of(folded: bytes) -> list[int]:
    runs = (folded[start : start + _RUN] for start in range(len(folded) - _RUN + 1))
    return [int.from_bytes(run, "little") * _MIXER & 0xFFFFFFFF for run in runs]


def may_hold(sieve: bytes, hashes: list[int]) -> bool:
    shift = _shift(len(sieve))
    return all(sieve[each >> shift + 3] >> (each >> shift & 7) & 1 for each in hashes)


def _shift(length: int) -> int:
    """That leaves of a hash the number of a bit."""
    return 33 - (8 * length).bit_length()


def _joined(texts: Iterable[bytes]) -> Iterable[bytes]:
    held = bytearray()
    for text in texts:
        held += text
        if len(held) >= _AT_ONCE:
            yield bytes(held)
            held.clear()
    yield bytes(held)
