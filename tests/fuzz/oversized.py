#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: oversized.py LIMIT

Prints a binary file that is sound but for being just past LIMIT.
"""
import gzip
import struct
import subprocess
import sys
import tarfile
import zlib
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent.parent / "fixtures"))
import tracedat  # noqa: E402
from perfetto import field, packet  # noqa: E402

MIB = 1 << 20


def dat_file(**changes):
    args = tracedat.make_parser().parse_args("- --cpus 1 --tasks 2 --steps 20 --zlib".split())
    vars(args).update(changes)
    machine = tracedat.Machine(args)
    return tracedat.File(machine, tracedat.fill_rings(machine, []))


def written(file):
    file.write_7()
    return file.data


def with_part(index, content):
    file = dat_file()
    file.parts[index] = content
    return written(file)


def sized(code, size):
    return struct.pack(code, size) + b"\n" * size


def with_formats(count, size):
    texts = ((b"name: e\nID: %d\nformat:\n" % (100 + i)).ljust(size) for i in range(count))
    return with_part(1, struct.pack("<I", count)
                     + b"".join(struct.pack("<Q", size) + text for text in texts))


def with_buffers(count, cpus):
    """All the buffers share one page."""
    file = dat_file(zlib=False)
    run = file.pack("QQ", 4096, 4096)
    table = file.pack("II", 4096, cpus) + b"".join(file.pack("I", cpu) + run for cpu in range(cpus))
    file.add_buffer = lambda name: b"".join(
        file.option(3, file.pack("Q", file.add_section(3, b"")) + b"i%d\0mono\0" % i + table)
        for i in range(count))
    return written(file)


def with_chunks(size, cpus):
    file = dat_file(cpus=cpus, steps=20 * cpus)
    chunk = file.pack("I", 1) + file.packed(file.runs[0][0].ljust(size, b"\0"))

    def add_run(pages):
        file.data += chunk
        return file.pack("QQ", len(file.data) - len(chunk), len(chunk) - 4)

    file.add_run = add_run
    return written(file)


def perf_record(kind, body):
    return struct.pack("<IHH", kind, 0, 8 + len(body)) + body


def perf_pipe(events, ids, rest=b""):
    attr = struct.pack("<IIQQQ", 1, 64, 0, 1, 0x10087).ljust(64, b"\0")
    return b"PERFILE2" + struct.pack("<Q", 16) + b"".join(
        perf_record(64, attr + struct.pack(f"<{ids}Q", *range(1 + i * ids, 1 + (i + 1) * ids)))
        for i in range(events)) + rest


def perf_bomb():
    rounds = perf_record(68, b"") * MIB
    frame = subprocess.run(["zstd", "-q"], input=rounds, stdout=subprocess.PIPE, check=True).stdout
    return perf_pipe(1, 1, perf_record(81, frame) * 2000)


def bundle(cpu=0, events=1, *others):
    """Compact switches, of five bytes each."""
    arrays = b"".join(field(number, bytes([number == 1]) * events) for number in (1, 2, 3, 4, 6))
    return packet(field(1, field(1, cpu) + field(4, field(5, "sh") + arrays)), *others)


def tar_of(files):
    return gzip.compress(tarfile.TarInfo("empty").tobuf() * files, 1)


LIMITS = {
    "instances": lambda: with_buffers(1025, 1),
    "buffers": lambda: with_buffers(9, 8192),
    "page": lambda: written(dat_file(page_size=32 * MIB)),
    "option": lambda: written(dat_file(fact=["a=" + "b" * 16 * MIB])),
    "format": lambda: with_formats(1, MIB + 1),
    "formats": lambda: with_formats(66, MIB),
    "section": lambda: with_part(3, sized("<I", 256 * MIB)),
    "strings": lambda: with_part(4, sized("<I", 64 * MIB + 1)),
    "names": lambda: with_part(5, sized("<Q", 64 * MIB + 1)),
    "chunk": lambda: with_chunks(65 * MIB, 1),
    "chunks": lambda: with_chunks(64 * MIB, 40),
    "perf-events": lambda: perf_pipe(65537, 1),
    "perf-ids": lambda: perf_pipe(525, 8000),
    "perf-bomb": perf_bomb,
    "perfetto-cpus": lambda: bundle(8192),
    "perfetto-packet": lambda: bundle() + packet(field(99, bytes(32 * MIB))),
    "perfetto-events": lambda: bundle() + bundle(0, 4 * MIB + 1),
    "perfetto-symbols": lambda: bundle(
        0, 1, field(12, field(26, field(1, 4 * MIB) + field(2, "f")))),
    "perfetto-order": lambda: bundle(0, 10000) * 1500,
    "perfetto-bomb": lambda: bundle() + 200 * field(
        1, field(50, zlib.compress(packet(field(99, bytes(16 * MIB)))))),
    "atrace-bomb": lambda: b"TRACE:\n" + zlib.compress(bytes(150 * MIB)),
    "archive-files": lambda: tar_of(100001),
}

if __name__ == "__main__":
    sys.stdout.buffer.write(LIMITS[sys.argv[1]]())
