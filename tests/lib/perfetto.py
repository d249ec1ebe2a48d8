#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Turns the output of `whylate stream --json` into a Perfetto trace, laid out as its recorder does:
the CPUs are drained in turn, and each gives a bundle of its events since the last time.
"""
import argparse
import itertools
import json
import subprocess
import sys
import zlib

TASK = "comm pid prio success target_cpu"
MESSAGES = {
    "print": (3, "ip buf"),
    "sched_switch": (4, "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio"),
    "sched_wakeup": (17, TASK),
    "sched_blocked_reason": (18, "pid caller iowait"),
    "sched_waking": (20, TASK),
    "irq_handler_entry": (36, "irq name"),
    "irq_handler_exit": (37, "irq ret"),
    "sched_wakeup_new": (114, TASK),
    "hrtimer_start": (551, "hrtimer function expires softexpires"),
    "hrtimer_expire_entry": (553, "hrtimer now function"),
    "hrtimer_expire_exit": (554, "hrtimer"),
}
SYMBOLS = ("function", "caller")


def varint(number):
    number %= 2**64
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes(out) + bytes([number])


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, str):
        value = value.encode()
    return varint(number << 3 | 2) + varint(len(value)) + value


def packet(*fields):
    return field(1, b"".join(fields) + field(10, 1))


class Bundle:
    def __init__(self, args, described):
        self.args, self.described = args, described
        self.body, self.symbols, self.names = [], {}, {}
        self.compact = {"sched_switch": [], "sched_waking": []}

    def payload(self, name, values):
        if name in MESSAGES:
            number, names = MESSAGES[name]
            values = {key: self.symbols.setdefault(value, len(self.symbols) + 1)
                      if key in SYMBOLS else value for key, value in values.items()}
        elif self.args.described:
            names = " ".join(values)
            number = self.describe(name, values)
        else:
            return field(327, field(1, name) + b"".join(
                field(2, field(1, key) + field(4 if isinstance(value, int) else 3, value))
                for key, value in values.items()))
        return field(number, b"".join(field(i, values[key])
                                      for i, key in enumerate(names.split(), 1) if key in values))

    def describe(self, name, values):
        if name not in self.described:
            self.described[name] = 65536 + len(self.described)
            message = field(1, name) + b"".join(
                field(2, field(1, key) + field(3, i) + field(5, 3 if isinstance(value, int) else 9))
                for i, (key, value) in enumerate(values.items(), 1))
            self.body.append(field(11, field(1, self.described[name]) + field(2, message)))
        return self.described[name]

    def add(self, event):
        name = event["event"].split(":")[1]
        if self.args.compact and name in self.compact:
            self.compact[name].append(event)
        else:
            payload = self.payload(name, event["fields"])
            self.body.append(field(2, field(1, event["ts_ns"]) + field(2, event["tid"]) + payload))

    def columns(self, name, times, numbers):
        events = self.compact[name]
        stamps = [0] + [event["ts_ns"] for event in events]
        columns = {times: [b - a for a, b in zip(stamps, stamps[1:])]}
        for key, number in numbers.items():
            values = (event["fields"][key] for event in events)
            columns[number] = [self.names.setdefault(value, len(self.names))
                               if key.endswith("comm") else value for value in values]
        return b"".join(field(number, b"".join(map(varint, values)))
                        for number, values in columns.items())

    def packet(self, cpu, lost):
        body = field(1, cpu) + field(3, 1) * lost + b"".join(self.body)
        if self.args.compact:
            arrays = self.columns("sched_switch", 1, {"prev_state": 2, "next_pid": 3,
                                                      "next_prio": 4, "next_comm": 6})
            arrays += self.columns("sched_waking", 7, {"pid": 8, "target_cpu": 9, "prio": 10,
                                                       "comm": 11})
            body += field(4, b"".join(field(5, name) for name in self.names) + arrays)
        symbols = b"".join(field(26, field(1, number) + field(2, name))
                           for name, number in self.symbols.items())
        return packet(field(1, body), (field(12, symbols) + field(13, 1)) * bool(symbols))


def drains(args, events):
    """Yields the packets of each turn."""
    lost, described = set(), {}
    for turn in itertools.count():
        batch = list(itertools.islice(events, args.drain))
        if not batch:
            return
        packets = [packet(field(42, 1))] * (turn in (0, args.drop + 1 or None))
        for cpu in sorted({event["cpu"] for event in batch}):
            own = (event for event in batch if event["cpu"] == cpu)
            for is_loss, run in itertools.groupby(own, lambda event: event["event"] == "lost"):
                if is_loss:
                    lost.add(cpu)
                    continue
                bundle = Bundle(args, described)
                for event in run:
                    bundle.add(event)
                packets.append(bundle.packet(cpu, cpu in lost))
                lost.discard(cpu)
        if turn != args.drop:
            yield b"".join(packets)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drain", type=int, default=200, help="events in a turn")
    parser.add_argument("--drop", type=int, default=-1, help="a turn that the service loses")
    parser.add_argument("--thread", action="append", default=[], metavar="TID:PID:COMMAND")
    parser.add_argument("--pack", choices=["zlib", "zstd"])
    parser.add_argument("--compact", action="store_true")
    parser.add_argument("--described", action="store_true", help="the denser generic events")
    args, out = parser.parse_args(), sys.stdout.buffer
    out.write(packet(field(45, field(1, field(1, "Linux") + field(3, "6.1.0-phone")))))
    for packets in drains(args, map(json.loads, sys.stdin)):
        if args.pack == "zlib":
            packets = field(1, field(50, zlib.compress(packets)))
        elif args.pack == "zstd":
            packed = subprocess.run(["zstd", "-q"], input=packets, capture_output=True, check=True)
            packets = field(1, field(133, packed.stdout))
        out.write(packets)
    for tid, pid, command in (thread.split(":") for thread in args.thread):
        out.write(packet(field(2, field(1, field(1, int(pid)) + field(3, command))
                               + field(2, field(1, int(tid)) + field(3, int(pid))))))


if __name__ == "__main__":
    main()
