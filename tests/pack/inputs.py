"""Writes the mesh and the matrices that the pack's programs solve."""

import itertools
import math
import random
import struct
from pathlib import Path

Point = tuple[int, int, int]

# A 20-node hexahedron of Gmsh's has its corners first, and then the middles of these edges.
CORNERS = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (0, 0, 2), (2, 0, 2), (2, 2, 2), (0, 2, 2)]
EDGES = ["01", "03", "04", "12", "15", "23", "26", "37", "45", "47", "56", "67"]


def write_bend(path: Path, across: int = 5, along: int = 14) -> None:
    """A square duct that turns through a right angle, in curved hexahedra."""
    middles = [
        tuple((a + b) // 2 for a, b in zip(CORNERS[int(p)], CORNERS[int(q)], strict=True))
        for p, q in ((edge[0], edge[1]) for edge in EDGES)
    ]
    tags: dict[Point, int] = {}
    elements = [
        [
            tags.setdefault((2 * i + x, 2 * j + y, 2 * k + z), len(tags) + 1)
            for x, y, z in [*CORNERS, *middles]
        ]
        for i, j, k in itertools.product(range(across), range(along), range(across))
    ]
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", str(len(tags))]
    for (i, j, k), tag in tags.items():
        radius, angle = 1 + i / (2 * across), math.pi / 4 * j / along
        x, y, z = radius * math.cos(angle), radius * math.sin(angle), k / (2 * across)
        lines.append(f"{tag} {x} {y} {z}")
    lines += ["$EndNodes", "$Elements", str(len(elements))]
    lines += [f"{n + 1} 17 2 1 1 {' '.join(map(str, nodes))}" for n, nodes in enumerate(elements)]
    path.write_text("\n".join([*lines, "$EndElements", ""]))


def write_batch(path: Path, count: int, m: int, n: int, is_complex: bool = False) -> None:
    """Gaussian matrices as NumPy saves them. Square ones are Hermitian."""
    gauss = random.Random(n).gauss
    numbers: list[float] = []
    for _ in range(count):
        a = [[complex(gauss(0, 1), is_complex * gauss(0, 1)) for _ in range(n)] for _ in range(m)]
        for i, j in itertools.product(range(m), range(n)):
            entry = a[i][j] + a[j][i].conjugate() if m == n else a[i][j]
            numbers += [entry.real, entry.imag] if is_complex else [entry.real]
    kind = "<c16" if is_complex else "<f8"
    header = str({"descr": kind, "fortran_order": False, "shape": (count, m, n)}).ljust(117) + "\n"
    start = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode()
    path.write_bytes(start + struct.pack(f"<{len(numbers)}d", *numbers))


def write_laplacian(path: Path, side: int = 18) -> None:
    """Five points on a square, which has many double eigenvalues."""
    size = side * side
    entries = [f"{p + 1} {p + 1} 4" for p in range(size)]
    entries += [f"{p + 1} {p} -1" for p in range(size) if p % side]
    entries += [f"{p + 1} {p + 1 - side} -1" for p in range(side, size)]
    head = ["%%MatrixMarket matrix coordinate real symmetric", f"{size} {size} {len(entries)}"]
    path.write_text("\n".join([*head, *entries, ""]))


def write_all(folder: Path) -> None:
    write_bend(folder / "bend.msh")
    write_laplacian(folder / "laplacian.mtx")
    write_batch(folder / "symmetric-3.npy", 1001, 3, 3)
    write_batch(folder / "symmetric-20.npy", 67, 20, 20)
    write_batch(folder / "symmetric-150.npy", 3, 150, 150)
    write_batch(folder / "hermitian-40.npy", 5, 40, 40, is_complex=True)
    write_batch(folder / "tall.npy", 5, 90, 37)
