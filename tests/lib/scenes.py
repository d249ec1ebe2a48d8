#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Prints a made-up trace as ftrace text.

usage: scenes.py stall [CULPRIT FUNCTION]   audio[57] is 5 ms late once, and 2 ms late once
       scenes.py periods COUNT [EVERY CULPRIT FUNCTION US]
                                            audio[57] wakes so often, and is late at EVERY one
       scenes.py busy CALLS                 twelve long delays, each of that many calls
       scenes.py random SEED EVENTS         tasks that wake and preempt each other; EVENTS is
                                            both, waking or wakeup
"""
import random
import sys

IDLE = ("swapper", 0, 120)
AUDIO = ("audio", 57, 19)


def line(us, task, text, flags="d..2.", cpu=0):
    seconds = f"{100 + us // 1000000}.{us % 1000000:06}"
    print(f"{task[0]:>16}-{task[1]:<7} [{cpu:03}] {flags} {seconds}: {text}")


def switch(us, prev, state, following, cpu=0):
    line(us, prev, "sched_switch: prev_comm=%s prev_pid=%d prev_prio=%d " % prev
         + f"prev_state={state} ==> next_comm=%s next_pid=%d next_prio=%d" % following, cpu=cpu)


def wake(us, current, event, task, flags="d..2.", cpu=0):
    line(us, current, f"sched_{event}: comm=%s pid=%d prio=%d target_cpu={cpu:03}" % task,
         flags, cpu)


def period(us, culprit, work):
    """An interrupt wakes audio, which runs after the culprit's work: (function, caller, us)."""
    line(us - 5, culprit, "vfs_write <-ksys_write", ".....")
    line(us - 4, culprit, "disk_flush <-vfs_write", ".....")
    line(us - 2, culprit, "irq_handler_entry: irq=9 name=sound", "d.h1.")
    wake(us, culprit, "waking", AUDIO, "d.h3.")
    wake(us, culprit, "wakeup", AUDIO, "dNh3.")
    line(us + 3, culprit, "irq_handler_exit: irq=9 ret=handled", "dNh1.")
    us += 5
    for function, caller, length in work:
        line(us, culprit, f"{function} <-{caller}", ".N.1.")
        us += length
    line(us, culprit, "preempt_schedule <-disk_flush", ".N...")
    switch(us + 5, culprit, "R+", AUDIO)
    switch(us + 50, AUDIO, "S", culprit)
    line(us + 50, AUDIO, "<stack trace>")
    for function in "__schedule", "schedule", "snd_pcm_wait", "do_syscall_64":
        print(f" => {function}")


def stall(name="flusher", slow="disk_poll"):
    culprit = (name, 56, 120)
    special = {10: [("disk_scan", "disk_flush", 10)] * 99 + [(slow, "disk_flush", 4000)],
               30: [("disk_erase", "disk_flush", 1990)]}
    switch(0, IDLE, "R", culprit)
    for i in range(1, 41):
        period(i * 10000, culprit, special.get(i, [("disk_scan", "disk_flush", 10 + i % 7)]))


def periods(count, every=0, name="flusher", slow="", us=0):
    culprit = (name, 56, 120)
    switch(0, IDLE, "R", culprit)
    for i in range(1, int(count) + 1):
        late = every and i % int(every) == 0
        period(i * 10000, culprit,
               [(slow, "disk_flush", int(us)) if late else ("disk_scan", "disk_flush", 10 + i % 7)])


def busy(calls):
    culprit = ("flusher", 56, 120)
    choose = random.Random(1)
    switch(0, IDLE, "R", culprit)
    for i in range(1, 13):
        stack, work = ["disk_flush"], []
        for _ in range(int(calls)):
            del stack[max(1, len(stack) - choose.choice((0, 0, 1, 3))):]
            stack.append(f"some_subsystem_function_{choose.randrange(3000)}")
            work.append((stack[-1], stack[-2], choose.randint(1, 9)))
        period(i * 10 * int(calls), culprit, work)


def scheduler(seed, events):
    """Steps of 0 us make ties, and some wake-ups overtake the switch-out."""
    choose = random.Random(int(seed))
    asleep = [(f"task{tid}", tid, 120) for tid in range(100, 108)]
    running, runnable, us = [IDLE] * 3, [], 0

    def wake_as(event, task, cpu):
        if events in ("both", event):
            wake(us, running[cpu], event, task, cpu=cpu)

    for _ in range(2000):
        us += choose.choice((1, 1, 2, 30))
        cpu, other = choose.sample(range(3), 2)
        prev = running[cpu]
        if asleep and choose.random() < 0.4:
            runnable.append(asleep.pop(choose.randrange(len(asleep))))
            wake_as("waking", runnable[-1], cpu)
            us += choose.choice((0, 3))
            wake_as("wakeup", runnable[-1], other)
            continue
        following = runnable.pop(choose.randrange(len(runnable))) if runnable else IDLE
        if prev == following:
            continue
        state = "R" if prev == IDLE else choose.choice(("R", "R+", "S", "S", "D", "I"))
        races = state == "S" and choose.random() < 0.2
        if races:
            wake_as("waking", prev, other)
            us += 1
        switch(us, prev, state, following, cpu)
        running[cpu] = following
        if races:
            us += choose.choice((0, 2)) if cpu < other else 1
            wake_as("wakeup", prev, other)
        if prev != IDLE:
            (runnable if races or state[0] == "R" else asleep).append(prev)


sys.stdout.reconfigure(errors="surrogateescape")
print("# tracer: function\n#")
SCENES = {"stall": stall, "periods": periods, "busy": busy, "random": scheduler}
SCENES[sys.argv[1]](*sys.argv[2:])
