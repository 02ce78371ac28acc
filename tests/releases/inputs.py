"""Small inputs for every command, whose answers do not hang on a rounding."""

import random
import struct


def npy(height, width, values):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({height}, {width}), }}".ljust(117) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + floats(values)


def floats(values):
    return struct.pack(f"<{len(values)}f", *values)


def lines(rows):
    return "".join(f"{row}\n" for row in rows).encode()


def svm_files(generator):
    # Each class lies near an axis of its own.
    points = [[generator.random() / 4 + (axis == row % 3) for axis in range(3)] for row in range(90)]
    features = [" ".join(f"{axis + 1}:{value:.4f}" for axis, value in enumerate(point)) for point in points]

    def kernel_row(row):
        products = (sum(a * b for a, b in zip(points[row], other, strict=True)) for other in points)
        return f"{row % 3} 0:{row + 1} " + " ".join(f"{at + 1}:{value:.5f}" for at, value in enumerate(products))

    return {
        "classes": lines(f"{row % 3} {text}" for row, text in enumerate(features)),
        "targets": lines(f"{point[0] - 2 * point[1]:.4f} {text}" for point, text in zip(points, features, strict=True)),
        "precomputed": lines(map(kernel_row, range(len(points)))),
        "weights": lines(1 + row % 4 for row in range(len(points))),
        "ranges": b"x\n0 1\n1 0 2\n2 0 4\n3 0 8\n",
    }


def cluster_files(generator):
    points = [(100 * (row % 3) + generator.randrange(64) / 16, generator.randrange(64) / 16) for row in range(300)]
    values = [value for point in points for value in point]
    return {
        "points.csv": lines(["x,y", *(f"{x},{y}" for x, y in points)]),
        "points.npy": npy(len(points), 2, values),
        "points.raw": floats(values),
    }


def lac_files(generator):
    rows = [[generator.choice(values) for values in ["abc", "de?", "fgh"]] for _ in range(80)]
    rows = [[*row, "yes" if row[0] == "a" or row[2] == "f" else "no"] for row in rows]
    table = [",".join(row) for row in rows]
    items = [f"{number} CLASS={int(row[3] == 'yes')} w={row[0]} w={row[2]}" for number, row in enumerate(rows)]
    header = "first,second,third,answer"
    return {
        "train.csv": lines([header, *table[:60]]),
        "test.csv": lines([header, *table[60:]]),
        "bare.csv": lines(table),
        "items.txt": lines(items),
    }


def sync_files(generator):
    data = generator.randbytes(100_000)
    return {
        "tree/data.bin": data,
        "tree/empty": b"",
        "tree/folder/naïve name.txt": b"text\n" * 1000,
        "stale/data.bin": data[:40_960] + b"inserted" + data[40_960:],
        "stale/unlisted": b"stays",
    }


def write_inputs(folder):
    generator = random.Random(1)
    cells = [-1 if cell % 17 == 0 else generator.random() for cell in range(24 * 40)]
    files = {"field.npy": npy(24, 40, cells)}
    for make in [svm_files, cluster_files, lac_files, sync_files]:
        files |= make(generator)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
