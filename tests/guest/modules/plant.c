// SPDX-License-Identifier: GPL-2.0-only
/*
 * Delays of known length in known functions, for tests. Write "ACTION MICROSECONDS" to
 * /dev/plant. Builds on Linux 6.1 to 7.3, with and without PREEMPT_RT, for x86 and arm64.
 */
#include <linux/completion.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/uaccess.h>
#include <linux/version.h>
#include <trace/events/power.h>

#ifdef CONFIG_ARM64
#include <asm/arch_timer.h>
#define read_cycles() __arch_counter_get_cntvct()
#define CYCLES_PER_MS (arch_timer_get_cntfrq() / MSEC_PER_SEC)
#else
#include <asm/tsc.h>
#define read_cycles() rdtsc()
#define CYCLES_PER_MS tsc_khz
#endif

#define MAX_US USEC_PER_SEC
#define CHEAP_CALLS 200

/* Tests name these functions, so the compiler may not inline, clone, merge or drop them. */
#define __planted __attribute__((__noipa__))

static DEFINE_MUTEX(table_lock);

/* One delay at a time happens outside the writer; this lock covers the state below. */
static DEFINE_MUTEX(handler_lock);
static DECLARE_COMPLETION(handler_done);
static struct hrtimer timer;
static u64 handler_end;
static int stalled_cpu = -1;
static bool stall_on_exit;

/* Times are in cycles: every other clock is read through calls that a tracer would see. */
static __always_inline u64 cycles_in(unsigned int us)
{
	return (u64)us * CYCLES_PER_MS / 1000;
}

static __always_inline void spin_until(u64 end)
{
	int i;

	while (read_cycles() < end) {
		/* Reading the clock and pausing are both slow to emulate: do them seldom. */
		for (i = 0; i < 200; i++)
			barrier();
		cpu_relax();
	}
}

static __planted void plant_check_slot(void)
{
}

static __planted void plant_wait_ready(u64 end)
{
	spin_until(end);
}

/* The most called function is innocent. */
static __planted void plant_flush(u64 end)
{
	int i;

	preempt_disable();
	for (i = 0; i < CHEAP_CALLS; i++)
		plant_check_slot();
	plant_wait_ready(end);
	preempt_enable();
}

static __planted void plant_scan_entry(void)
{
	spin_until(read_cycles() + cycles_in(10));
}

/* No single call is slow. */
static __planted void plant_scan(u64 end)
{
	preempt_disable();
	while (read_cycles() < end)
		plant_scan_entry();
	preempt_enable();
}

/* The function entered last has long returned. */
static __planted void plant_drain(u64 end)
{
	preempt_disable();
	plant_check_slot();
	spin_until(end);
	preempt_enable();
}

static __planted void plant_prepare(u64 end)
{
	spin_until(end);
}

/* The wake-up lands in the callee, but five sixths of the time go in the caller. */
static __planted void plant_rebuild(u64 end)
{
	u64 now = read_cycles();

	preempt_disable();
	plant_prepare(now + (max(end, now) - now) / 6);
	spin_until(end);
	preempt_enable();
}

/* Holds nobody up unless the kernel lacks full preemption. */
static __planted void plant_checksum(u64 end)
{
	spin_until(end);
}

static __planted void plant_poll_status(u64 end)
{
	spin_until(end);
}

static __planted void plant_reset_device(u64 end)
{
	local_irq_disable();
	plant_poll_status(end);
	local_irq_enable();
}

/* No call is made with interrupts off, so no event shows that they were. */
static __planted void plant_calibrate(u64 end)
{
	local_irq_disable();
	spin_until(end);
	local_irq_enable();
}

static __planted void plant_rewrite_table(u64 end)
{
	spin_until(end);
}

static __planted void plant_update(u64 end)
{
	mutex_lock(&table_lock);
	plant_rewrite_table(end);
	mutex_unlock(&table_lock);
}

static __planted void plant_look_up(u64 end)
{
	mutex_lock(&table_lock);
	mutex_unlock(&table_lock);
}

static __planted enum hrtimer_restart plant_slow_timer(struct hrtimer *unused)
{
	spin_until(handler_end);
	complete(&handler_done);
	return HRTIMER_NORESTART;
}

static __planted void plant_slow_tasklet(struct tasklet_struct *unused)
{
	spin_until(handler_end);
	complete(&handler_done);
}

static DECLARE_TASKLET(tasklet, plant_slow_tasklet);

static enum hrtimer_restart plant_raise_tasklet(struct hrtimer *unused)
{
	tasklet_schedule(&tasklet);
	return HRTIMER_NORESTART;
}

static void run_from_timer(enum hrtimer_restart (*function)(struct hrtimer *), u64 end)
{
	mutex_lock(&handler_lock);
	handler_end = end;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	hrtimer_setup(&timer, function, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#else
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer.function = function;
#endif
	hrtimer_start(&timer, 50 * NSEC_PER_USEC, HRTIMER_MODE_REL_PINNED_HARD);
	wait_for_completion(&handler_done);
	hrtimer_cancel(&timer);
	mutex_unlock(&handler_lock);
}

static void plant_hardirq(u64 end)
{
	run_from_timer(plant_slow_timer, end);
}

static void plant_softirq(u64 end)
{
	run_from_timer(plant_raise_tasklet, end);
}

static __planted void plant_leave_idle(void)
{
	spin_until(handler_end);
}

/* Untraced, and silent until the time has passed: as firmware or a hypervisor would be. */
static notrace void on_cpu_idle(void *unused, unsigned int state, unsigned int cpu)
{
	if (cpu != READ_ONCE(stalled_cpu))
		return;
	if (stall_on_exit && state == PWR_EVENT_EXIT && need_resched())
		plant_leave_idle();
	else if (!stall_on_exit && state != PWR_EVENT_EXIT)
		spin_until(handler_end);
	else
		return;
	WRITE_ONCE(stalled_cpu, -1);
}

static void arm_idle(u64 end, bool on_exit)
{
	mutex_lock(&handler_lock);
	handler_end = end;
	stall_on_exit = on_exit;
	WRITE_ONCE(stalled_cpu, raw_smp_processor_id());
	mutex_unlock(&handler_lock);
}

static void plant_idle_exit(u64 end)
{
	arm_idle(end, true);
}

static void plant_firmware(u64 end)
{
	arm_idle(end, false);
}

static const struct {
	const char *name;
	void (*run)(u64 end);
} actions[] = {
	{ "preempt", plant_flush },	  { "loop", plant_scan },
	{ "tail", plant_drain },	  { "split", plant_rebuild },
	{ "syscall", plant_checksum },	  { "irqs-off", plant_reset_device },
	{ "hardirq", plant_hardirq },	  { "softirq", plant_softirq },
	{ "hold", plant_update },	  { "take", plant_look_up },
	{ "idle-exit", plant_idle_exit }, { "firmware", plant_firmware },
	{ "silent", plant_calibrate },
};

static ssize_t plant_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	char line[32] = "", name[16];
	u64 start = read_cycles();
	unsigned int us, i;

	if (size >= sizeof(line))
		return -EINVAL;
	if (copy_from_user(line, text, size))
		return -EFAULT;
	if (sscanf(line, "%15s %u", name, &us) != 2 || us > MAX_US)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(actions); i++) {
		if (!strcmp(name, actions[i].name)) {
			actions[i].run(start + cycles_in(us));
			return size;
		}
	}
	return -EINVAL;
}

static const struct file_operations plant_fops = {
	.owner = THIS_MODULE,
	.write = plant_write,
};

static struct miscdevice plant_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "plant",
	.fops = &plant_fops,
};

static int __init plant_init(void)
{
	int err = misc_register(&plant_device);

	if (err)
		return err;
	err = register_trace_cpu_idle(on_cpu_idle, NULL);
	if (err)
		misc_deregister(&plant_device);
	return err;
}

static void __exit plant_exit(void)
{
	unregister_trace_cpu_idle(on_cpu_idle, NULL);
	tracepoint_synchronize_unregister();
	misc_deregister(&plant_device);
	tasklet_kill(&tasklet);
}

module_init(plant_init);
module_exit(plant_exit);
MODULE_DESCRIPTION("Planted scheduling delays for whylate's tests");
MODULE_LICENSE("GPL");
