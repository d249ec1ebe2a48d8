/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's settings that a recording keeps for its remedies, by the files that hold them. */
#ifndef WL_KERNEL_SETTINGS_H
#define WL_KERNEL_SETTINGS_H

#define WL_SETTING_BUILD "/proc/sys/kernel/version" /* it names the kind of preemption */
#define WL_SETTING_PREEMPT "/sys/kernel/debug/sched/preempt"
#define WL_SETTING_PRINTK "/proc/sys/kernel/printk"
#define WL_SETTING_RT_RUNTIME "/proc/sys/kernel/sched_rt_runtime_us"
#define WL_SETTING_RT_PERIOD "/proc/sys/kernel/sched_rt_period_us"
#define WL_SETTING_NUMA_BALANCING "/proc/sys/kernel/numa_balancing"
#define WL_SETTING_MIN_FREE "/proc/sys/vm/min_free_kbytes"
#define WL_SETTING_DEFRAG "/sys/kernel/mm/transparent_hugepage/defrag"
#define WL_SETTING_WORK_CPUS "/sys/devices/virtual/workqueue/cpumask"

/* Formats, of a CPU's number and then a state's, and last the name of a file. */
#define WL_SETTING_FAIR_SERVER "/sys/kernel/debug/sched/fair_server/cpu%d/%s"
#define WL_SETTING_IDLE_STATE "/sys/devices/system/cpu/cpu%d/cpuidle/state%d/%s"
/* Of its major and minor number. The value is the name that the link ends in. */
#define WL_SETTING_DISK "/sys/dev/block/%u:%u"

/* Of a cgroup's files, only those that set a limit are kept. */
#define WL_CGROUP_ROOT "/sys/fs/cgroup"
/* Stands for that line of cpu.stat, beside a cpu.max. */
#define WL_CGROUP_THROTTLED "cpu.stat:nr_throttled"

#endif
