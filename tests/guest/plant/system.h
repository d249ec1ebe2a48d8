/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What plant and scene ask of the system. Each call ends the program if it fails. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define NS_PER_US 1000LL
#define NS_PER_MS 1000000LL
#define NS_PER_S 1000000000LL

void must(bool ok, const char *what);
int64_t now_ns(void);
void sleep_until(int64_t ns);
void spin_until(int64_t ns);
void move_to_cpu(pid_t tid, int cpu);
void become(const char *name, int policy, int priority, int cpu);
void write_file(const char *path, const char *text);

#endif
