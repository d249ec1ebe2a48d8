#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: same_events.py TRACE.DAT

Compares `whylate stream` with `trace-cmd report`, event for event on each CPU: the time, the task,
the name, and the fields of calls and scheduler events. Prints how many events each CPU has.
"""
import collections
import itertools
import json
import os
import re
import subprocess
import sys

# trace-cmd 3.3 prints the flags after the CPU.
LINE = re.compile(r"-(\d+) +\[(\d+)\](?:-0x\w+)? *(\d+)\.(\d{9}): (\w+): *(.*)")
CALLS = {"function", "function_call", "funcgraph_entry", "fgraph_retaddr_entry"}
FIELDS = {"sched_switch": ["prev_pid", "prev_prio", "prev_state", "next_pid", "next_prio"],
          "sched_wakeup": ["pid", "prio", "target_cpu"],
          "sched_waking": ["pid", "prio", "target_cpu"],
          "softirq_entry": ["vec"], "hrtimer_start": ["expires"]}


def output(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode(errors="replace").splitlines()


def ours(path):
    for line in output(os.environ["WHYLATE"], "stream", "--json", path):
        event = json.loads(line)
        name, fields = event["event"].split(":")[-1], event["fields"]
        if name != "lost":
            keys = ["function"] if name in CALLS else FIELDS.get(name, [])
            yield event["cpu"], (event["ts_ns"], event["tid"], name, [fields[key] for key in keys])


def theirs(path):
    for line in output("trace-cmd", "report", "-R", "-t", "-i", path):
        match = LINE.search(line)
        if not match:
            continue
        tid, cpu, seconds, fraction, name, text = match.groups()
        fields = dict(re.findall(r"(\w+)=(\S+)", text))
        if name in CALLS:
            name, values = "function_call", [(fields.get("ip") or fields["func"]).split("+")[0]]
        else:
            values = [int(fields[key], 16 if fields[key].startswith("0x") else 10)
                      for key in FIELDS.get(name, [])]
        yield int(cpu), (int(seconds + fraction), int(tid), name, values)


def by_cpu(events):
    cpus = collections.defaultdict(list)
    for cpu, event in events:
        cpus[cpu].append(event)
    return cpus


def main(path):
    got, wanted = by_cpu(ours(path)), by_cpu(theirs(path))
    cpus = sorted({*got, *wanted})
    for cpu in cpus:
        for a, b in itertools.zip_longest(got[cpu], wanted[cpu]):
            if a != b:
                sys.exit(f"CPU {cpu}: whylate has {a}, trace-cmd has {b}")
    if not cpus:
        sys.exit("neither sees any event")
    print(*(len(got[cpu]) for cpu in cpus))


if __name__ == "__main__":
    main(sys.argv[1])
