#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Writes a trace.dat of seeded random events, as a machine of any kind would have recorded it.

With --expect it also writes what `whylate stream --json` must print, but for the task names.
tests/interop checks that trace-cmd reads these files the same way.
"""
import argparse
import json
import random
import struct
import zlib

TEXT = 0xc1000000
FUNCTIONS = ["alpha", "beta", "gamma", "delta", "schedule"]
COMMON = [("unsigned short", "common_type", "H"), ("unsigned char", "common_flags", "B"),
          ("unsigned char", "common_preempt_count", "B"), ("int", "common_pid", "i")]
NEW_STATES = "SDTtXZPI"
OLD_STATES = "SDTtZXxKWPN"


def task_fields(prefix):
    return [("char", f"{prefix}comm[16]", "16s"), ("pid_t", f"{prefix}pid", "i"),
            ("int", f"{prefix}prio", "i")]


class Machine:
    """The formats of a kernel, and its way of packing numbers."""

    def __init__(self, args):
        self.args = args
        self.order = ">" if args.big_endian else "<"
        self.long = long = "Q" if args.long == 8 else "I"
        self.types = {
            "ftrace:function": [("unsigned long", "ip", long),
                                ("unsigned long", "parent_ip", long)],
            "ftrace:print": [("unsigned long", "ip", long), ("char", "buf[]", "0s")],
            "sched:sched_wakeup": task_fields("") + [("int", "target_cpu", "i")],
            "sched:sched_switch": (task_fields("prev_") + [("long", "prev_state", long.lower())]
                                   + task_fields("next_")),
        }
        self.ids = {name: 1 + index for index, name in enumerate(self.types)}
        self.codes = {name: "".join(field[2] for field in COMMON + fields)
                      for name, fields in self.types.items()}
        self.states = OLD_STATES if args.old_states else NEW_STATES

    def pack(self, code, *values):
        return struct.pack(self.order + code, *values)

    def sized(self, code, text):
        return self.pack(code, len(text)) + text.encode()

    def format(self, name):
        text, offset = f"name: {name.split(':')[1]}\nID: {self.ids[name]}\nformat:\n", 0
        for kind, field, code in COMMON + self.types[name]:
            size = struct.calcsize(self.order + code)
            text += (f"\tfield:{kind} {field};\toffset:{offset};\tsize:{size};"
                     f"\tsigned:{int(code in 'iq')};\n" + "\n" * (field == "common_pid"))
            offset += size
        flags = ", ".join(f'{{ {1 << bit}, "{state}" }}' for bit, state in enumerate(self.states))
        shown = {"sched:sched_switch": f'"%s", __print_flags(REC->prev_state, "|", {flags})',
                 "ftrace:function": '"%ps %ps", REC->ip, REC->parent_ip'}.get(name, '""')
        return self.sized("Q", f"{text}\nprint fmt: {shown}\n")

    def parts(self):
        size = self.args.long
        page = ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                f"\tfield: local_t commit;\toffset:8;\tsize:{size};\tsigned:1;\n"
                "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                f"\tfield: char data;\toffset:{8 + size};"
                f"\tsize:{self.args.page_size - 8 - size};\tsigned:1;\n")
        symbols = "".join(f"{TEXT + 256 * index:x} T {name}\n"
                          for index, name in enumerate(FUNCTIONS + ["last"]))
        formats = [self.format(name) for name in self.types]
        return [b"header_page\0" + self.sized("Q", page) + b"header_event\0" + self.sized("Q", ""),
                self.pack("I", 2) + b"".join(formats[:2]),
                self.pack("I", 1) + b"sched\0" + self.pack("I", 2) + b"".join(formats[2:]),
                self.sized("I", "" if self.args.no_symbols else symbols + f"{TEXT:x} T _text\n"),
                self.sized("I", ""), self.sized("Q", "1 task1\n")]


class Ring:
    """The pages of one CPU."""

    def __init__(self, machine):
        self.machine, self.pages = machine, []
        self.body, self.start, self.last, self.lost = b"", 0, 0, 0
        self.room = machine.args.page_size - 8 - 2 * machine.args.long

    def header(self, kind, delta):
        big = self.machine.args.big_endian
        return self.machine.pack("I", kind << 27 | delta if big else delta << 5 | kind)

    def close_page(self):
        pack, long = self.machine.pack, self.machine.long
        if self.body:
            commit = len(self.body) | (3 << 30 if self.lost else 0)
            page = pack("Q" + long, self.start, commit) + self.body + pack(long, self.lost)
            self.pages.append(page.ljust(self.machine.args.page_size, b"\0"))
            self.body, self.lost = b"", 0

    def add(self, ts, record, oddity):
        pack = self.machine.pack
        record += b"\0" * (-len(record) % 4)
        if len(self.body) + len(record) + 32 > self.room:
            self.close_page()
        if not self.body:
            self.start = self.last = ts
        delta = ts - self.last
        if oddity == "discarded":
            self.body += self.header(29, 1) + pack("I", 12) + b"\xff" * 8
            delta -= 1
        if oddity == "absolute" or delta < 0:
            self.body += self.header(31, ts % 2**27) + pack("I", ts >> 27)
            delta = 0
        elif delta >> 27:
            self.body += self.header(30, delta % 2**27) + pack("I", delta >> 27)
            delta = 0
        if len(record) > 112:
            self.body += self.header(0, delta) + pack("I", len(record) + 4) + record
        else:
            self.body += self.header(len(record) // 4, delta) + record
        self.last = ts


def scenario(machine):
    """Yields the time, CPU, task, name, values and shown fields of each event."""
    args, ts = machine.args, 5 * 10**9
    rng = random.Random(args.seed)
    running = [0] * args.cpus
    asleep = list(range(1, args.tasks + args.cpus + 1))
    for _ in range(args.steps):
        ts += 2**27 + 5 if rng.random() < 0.002 else rng.randrange(3, 3000)
        cpu, choice = rng.randrange(args.cpus), rng.random()
        tid = running[cpu]
        if choice < (100 - args.calls) / 1600:
            text = "m" * rng.randrange(1, 200)
            yield ts, cpu, tid, "ftrace:print", (TEXT, text), {"ip": FUNCTIONS[0], "buf": text}
        elif choice < (100 - args.calls) / 1600 + args.calls / 100:
            a, b = rng.randrange(len(FUNCTIONS)), rng.randrange(len(FUNCTIONS))
            yield (ts, cpu, tid, "ftrace:function", (TEXT + 256 * a, TEXT + 256 * b + 9),
                   {"function": FUNCTIONS[a], "parent": FUNCTIONS[b]})
        else:
            index = rng.randrange(len(asleep))
            running[cpu] = woken = asleep[index]
            asleep[index] = tid or asleep[-1]
            if not tid:
                asleep.pop()
            task = (f"task{woken}", woken, 120)
            yield ts, cpu, tid, "sched:sched_wakeup", task + (cpu,), None
            for _ in range(args.held):
                ts += rng.randrange(3, 3000)
                yield (ts, cpu, tid, "ftrace:function", (TEXT + 256 * rng.randrange(4), TEXT + 9),
                       None)
            ts += rng.randrange(3, 3000)
            state = 1 << rng.randrange(len(machine.states) + 1) if args.all_states else 1
            yield ts, cpu, tid, "sched:sched_switch", (f"task{tid}", tid, 120, state) + task, None


def fill_rings(machine, expected):
    args = machine.args
    rings = [Ring(machine) for _ in range(args.cpus)]
    rings[0].lost = args.wrap
    for count, (ts, cpu, tid, name, values, fields) in enumerate(scenario(machine)):
        if args.only and not name.startswith(args.only):
            continue
        ring = rings[cpu]
        if args.lose and count == args.steps // 2:
            ring.close_page()
            ring.lost = args.lose
            expected.append({"ts_ns": ring.last, "cpu": cpu, "event": "lost",
                             "fields": {"count": args.lose, "until_ns": ts}})
        raw = [value.encode() if isinstance(value, str) else value for value in values]
        record = machine.pack(machine.codes[name], machine.ids[name], 0, 0, tid, *raw)
        if name == "ftrace:print":
            record += raw[1] + b"\n\0"
        ring.add(ts, record, {1: "absolute", 2: "discarded"}.get(count % 50))
        if args.expect:
            names = (field[1].split("[")[0] for field in machine.types[name])
            shown_ns = ts * args.tick_ns + args.offset + args.date * 1000
            expected.append({"ts_ns": shown_ns, "cpu": cpu, "tid": tid,
                             "event": name.replace("ftrace:function", "function:function_call"),
                             "fields": fields or dict(zip(names, values))})
    for ring in rings:
        ring.close_page()
    return [ring.pages for ring in rings]


class File:
    def __init__(self, machine, runs):
        self.args, self.pack, self.runs = machine.args, machine.pack, runs
        self.parts = machine.parts()
        self.data = bytearray(b"\x17\x08\x44tracing%d\0" % self.args.version)
        self.data += self.pack("BBI", self.args.big_endian, self.args.long, self.args.page_size)

    def option(self, number, data):
        return self.pack("HI", number, len(data)) + data

    def options(self):
        args = self.args
        texts = [(4, f"[{args.clock}] other\n"), (999, "unknown")]
        texts += [(int(number), text.replace(";", "\n"))
                  for number, text in (option.split("=") for option in args.option)]
        texts += [(7, str(args.offset))] * bool(args.offset)
        texts += [(1, hex(args.date))] * bool(args.date)
        texts += [(0x574c, "\0".join(args.fact))] * bool(args.fact)
        texts += [(2, f"CPU: {cpu}\ndropped events: {0 if cpu else args.dropped}\n"
                      f"read events: {len(pages)}\n") for cpu, pages in enumerate(self.runs)]
        rate = self.option(14, self.pack("IIQ", args.tick_ns << 20, 20, 0)) * (args.tick_ns > 1)
        return rate + b"".join(self.option(number, text.encode() + b"\0") for number, text in texts)

    def packed(self, data):
        packed = zlib.compress(data, 1)
        return self.pack("II", len(packed), len(data)) + packed

    def add_run(self, pages):
        """Returns its offset and size."""
        self.data += b"\0" * (-len(self.data) % self.args.page_size)
        start = len(self.data)
        if not self.args.zlib or not pages:
            self.data += b"".join(pages)
            return self.pack("QQ", start, len(self.data) - start)
        chunks = [self.packed(b"".join(pages[at:at + 10])) for at in range(0, len(pages), 10)]
        self.data += self.pack("I", len(chunks)) + b"".join(chunks)
        return self.pack("QQ", start, len(self.data) - start - 4)

    def add_section(self, number, content, compress=False):
        start = len(self.data)
        content = self.packed(content) if compress else content
        self.data += self.pack("HHIQ", number, compress, 0, len(content)) + content
        return start

    def patch(self, offset, data):
        self.data[offset:offset + len(data)] = data

    def write_6(self):
        self.data += b"".join(self.parts) + self.pack("I", self.args.cpus)
        self.data += b"options  \0" + self.options() + b"\0\0flyrecord\0"
        table, clock = len(self.data), f"[{self.args.clock}]".encode()
        self.data += bytes(16 * self.args.cpus) + self.pack("Q", len(clock)) + clock
        self.patch(table, b"".join(self.add_run(pages) for pages in self.runs))

    def add_buffer(self, name):
        start = len(self.data)
        self.data += self.pack("HHIQ", 3, self.args.zlib, 0, 0)
        table = b"".join(self.pack("I", cpu) + self.add_run(pages)
                         for cpu, pages in enumerate(self.runs))
        self.patch(start + 8, self.pack("Q", len(self.data) - start - 16))
        return self.option(3, self.pack("Q", start) + f"{name}\0{self.args.clock}\0".encode()
                           + self.pack("II", self.args.page_size, self.args.cpus) + table)

    def write_7(self):
        self.data += (b"zlib\0" if self.args.zlib else b"none\0") + b"\0" + bytes(8)
        link, done = len(self.data) - 8, self.option(0, bytes(8))
        options = self.options() + self.option(8, self.pack("I", self.args.cpus))
        for number, part in enumerate(self.parts, 16):
            start = self.add_section(number, part, self.args.zlib)
            options += self.option(number, self.pack("Q", start))
        self.patch(link, self.pack("Q", self.add_section(0, options + done)))
        link = len(self.data) - 8
        buffers = b"".join(self.add_buffer(name) for name in ["", "copy"][:1 + self.args.twice])
        self.patch(link, self.pack("Q", self.add_section(0, buffers + done)))


def make_parser():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    for name, default in {"version": 7, "long": 8, "page-size": 4096, "cpus": 3, "tasks": 5,
                          "steps": 1500, "seed": 1, "offset": 0, "lose": 0, "wrap": 0,
                          "dropped": 0, "date": 0, "tick-ns": 1, "calls": 68, "held": 0}.items():
        parser.add_argument("--" + name, type=int, default=default)
    for name in "big-endian", "zlib", "no-symbols", "old-states", "all-states", "twice":
        parser.add_argument("--" + name, action="store_true")
    parser.add_argument("--clock", default="mono")
    parser.add_argument("--only", choices=["ftrace", "sched"])
    parser.add_argument("--fact", action="append", default=[])
    parser.add_argument("--option", action="append", default=[], metavar="ID=LINE;LINE")
    parser.add_argument("--expect", type=argparse.FileType("w"))
    return parser


def main():
    args, expected = make_parser().parse_args(), []
    machine = Machine(args)
    file = File(machine, fill_rings(machine, expected))
    if args.version == 6:
        file.write_6()
    else:
        file.write_7()
    with open(args.output, "wb") as output:
        output.write(file.data)
    if args.expect:
        for event in sorted(expected, key=lambda event: event["ts_ns"]):
            print(json.dumps(event, separators=(",", ":")), file=args.expect)


if __name__ == "__main__":
    main()
