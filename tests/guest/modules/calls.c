// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes a known number of calls to calls_empty(), from any context. The files are in
 * /sys/module/calls/parameters:
 *
 *	task softirq hardirq nmi	write N to make N calls from there; nmi on x86 only
 *	tail				write N: as task, each the tail call of a function
 *	mixed				write N: as task, while a timer interrupt adds more
 *	made				the calls made since the module was loaded
 *	elapsed_ns			how long the last write to "task" took
 *	floor				write 1 to attach the cheapest ftrace callback there is
 *
 * "insmod calls.ko at_load=N" makes N calls from the module's init function.
 */
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/version.h>

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#define MIXED_PERIOD_NS (200 * NSEC_PER_USEC)
#define CALLS_PER_NMI 10U

static unsigned long made, elapsed_ns;
static unsigned int at_load;
module_param(made, ulong, 0444);
module_param(elapsed_ns, ulong, 0444);
module_param(at_load, uint, 0444);

/* The calls asked of an interrupt handler, which sets it to zero. Writes take turns. */
static unsigned int wanted;

static noinline __noclone void calls_empty(void)
{
	barrier();
}

/* An interrupt may add its own in between. */
static __always_inline void add_made(unsigned int count)
{
	unsigned long old = READ_ONCE(made);

	while (!try_cmpxchg(&made, &old, old + count))
		;
}

/* Inlined, so that each context is a parent_ip of its own. */
static __always_inline void make_calls(unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++)
		calls_empty();
	add_made(count);
}

static noinline __noclone void calls_from_task(unsigned int count)
{
	u64 start_ns = sched_clock();

	make_calls(count);
	elapsed_ns = sched_clock() - start_ns;
}

static noinline __noclone void calls_tail(void)
{
	calls_empty();
}

/* Not to be merged with the next, which has the same code. */
static __attribute__((__noipa__)) void calls_from_softirq(struct tasklet_struct *tasklet)
{
	make_calls(wanted);
	WRITE_ONCE(wanted, 0);
}

static void calls_from_hardirq(struct irq_work *work)
{
	make_calls(wanted);
	WRITE_ONCE(wanted, 0);
}

static enum hrtimer_restart calls_from_timer(struct hrtimer *timer)
{
	make_calls(1);
	hrtimer_forward_now(timer, MIXED_PERIOD_NS);
	return HRTIMER_RESTART;
}

static DECLARE_TASKLET(tasklet, calls_from_softirq);
static struct irq_work work = IRQ_WORK_INIT_HARD(calls_from_hardirq);
static struct hrtimer timer;

static void run_task(unsigned int count)
{
	calls_from_task(count);
}

static void run_tail(unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++)
		calls_tail();
	add_made(count);
}

static void run_softirq(unsigned int count)
{
	wanted = count;
	tasklet_schedule(&tasklet);
	tasklet_kill(&tasklet);
}

static void run_hardirq(unsigned int count)
{
	wanted = count;
	irq_work_queue(&work);
	irq_work_sync(&work);
}

#ifdef CONFIG_X86
static int calls_from_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!READ_ONCE(wanted) || smp_processor_id() != 0)
		return NMI_DONE;
	make_calls(wanted);
	WRITE_ONCE(wanted, 0);
	return NMI_HANDLED;
}

/* Always at CPU 0, so that from another CPU the NMIs land in the middle of its work. */
static void run_nmi(unsigned int count)
{
	if (register_nmi_handler(NMI_LOCAL, calls_from_nmi, 0, "calls"))
		return;
	while (count) {
		unsigned int batch = min(count, CALLS_PER_NMI);

		WRITE_ONCE(wanted, batch);
		preempt_disable();
		apic->send_IPI(0, NMI_VECTOR);
		preempt_enable();
		while (READ_ONCE(wanted))
			cpu_relax();
		count -= batch;
	}
	unregister_nmi_handler(NMI_LOCAL, "calls");
}
#endif

static void run_mixed(unsigned int count)
{
	hrtimer_start(&timer, MIXED_PERIOD_NS, HRTIMER_MODE_REL_PINNED_HARD);
	calls_from_task(count);
	hrtimer_cancel(&timer);
}

static int set_count(const char *text, const struct kernel_param *param)
{
	void (*run)(unsigned int count) = param->arg;
	unsigned int count;
	int err = kstrtouint(text, 0, &count);

	if (!err)
		run(count);
	return err;
}

static const struct kernel_param_ops count_ops = { .set = set_count };
module_param_cb(task, &count_ops, run_task, 0200);
module_param_cb(tail, &count_ops, run_tail, 0200);
module_param_cb(softirq, &count_ops, run_softirq, 0200);
module_param_cb(hardirq, &count_ops, run_hardirq, 0200);
#ifdef CONFIG_X86
module_param_cb(nmi, &count_ops, run_nmi, 0200);
#endif
module_param_cb(mixed, &count_ops, run_mixed, 0200);

static DEFINE_PER_CPU(unsigned long, floor_count);

static notrace void floor_callback(unsigned long ip, unsigned long parent_ip,
				   struct ftrace_ops *ops, struct ftrace_regs *regs)
{
	this_cpu_inc(floor_count);
}

static struct ftrace_ops floor_ops = { .func = floor_callback };

static int set_floor(const char *text, const struct kernel_param *param)
{
	bool on;
	int err = kstrtobool(text, &on);

	if (err || on == !!(floor_ops.flags & FTRACE_OPS_FL_ENABLED))
		return err;
	return on ? register_ftrace_function(&floor_ops) : unregister_ftrace_function(&floor_ops);
}

static const struct kernel_param_ops floor_param_ops = { .set = set_floor };
module_param_cb(floor, &floor_param_ops, NULL, 0200);

static int __init calls_init(void)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	hrtimer_setup(&timer, calls_from_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#else
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer.function = calls_from_timer;
#endif
	make_calls(at_load);
	return 0;
}
module_init(calls_init);

static void __exit calls_exit(void)
{
	set_floor("0", NULL);
}
module_exit(calls_exit);

MODULE_DESCRIPTION("A known number of function calls, from any context");
MODULE_LICENSE("GPL");
