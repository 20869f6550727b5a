"""Draws the seed's pictures."""

import math
import struct
import zlib

Colour = tuple[int, int, int]
WIDTH, HEIGHT = 400, 200


def mix(first: Colour, second: Colour, share: float) -> bytes:
    share = min(1, max(0, share))
    return bytes(round(a + (b - a) * share) for a, b in zip(first, second, strict=True))


def landscape(sky: Colour, glow: Colour, land: Colour, sun: int) -> bytes:
    """A PNG of hills under a low sun, which stands `sun` pixels from the left."""
    far = [120 + 16 * math.sin(x / 47 + sun) for x in range(WIDTH)]
    near = [158 + 14 * math.sin(x / 71 - sun) for x in range(WIDTH)]
    far_hill, near_hill = mix(glow, land, 0.6), bytes(land)
    rows = bytearray()
    for y in range(HEIGHT):
        air = mix(sky, glow, y / 130)
        rows.append(0)
        for x in range(WIDTH):
            if y > far[x]:
                rows += near_hill if y > near[x] else far_hill
            else:
                rows += b"\xff\xf6\xdc" if math.hypot(x - sun, y - 84) < 20 else air
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks
    )
