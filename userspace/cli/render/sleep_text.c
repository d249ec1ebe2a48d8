// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "render/sleep.h"
#include "support/terminal.h"

#define WIDTH 100
#define INDENT 12
#define MOST_WAKERS 3
#define MOST_OPEN 3

/* What every stack begins or ends with says nothing; --json and --folded keep it. */
static bool is_routine(const char *function)
{
	static const char *const prefixes[] = {
		"entry_SYSCALL", "do_syscall_", "x64_sys_call",	  "ret_from_fork", "el0t_64_sync",
		"el0_svc",	 "do_el0_svc",	"invoke_syscall", "__libc_start_",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (wl_starts_with(function, prefixes[i]))
			return true;
	return !strcmp(function, "_start");
}

static void print_stack(const char *label, int indent, const struct wl_sleep_stack *stack)
{
	int column = 0;

	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct wl_user_frame *frame = &stack->frames[i];
		struct shown function = show_text(frame->function);
		struct shown location = show_text(frame->location ?: "");
		int width = (int)(strlen(function.text) + strlen(location.text)) + 3;

		if (is_routine(frame->function))
			continue;
		if (!column)
			column = printf("%*s%-8s", indent, "", label);
		else if (column + width + 3 > WIDTH)
			column = printf("\n%*s> ", indent + 8, "") - 1;
		else
			column += printf(" > ");
		column += printf("%s", function.text);
		if (!frame->location)
			continue;
		printf(" %s(%s)%s", style(STYLE_DIM), location.text, style(STYLE_PLAIN));
		column += (int)strlen(location.text) + 3;
	}
	if (column)
		putchar('\n');
}

static void print_task(const struct wl_task_id *task)
{
	printf("%s%s%s", style(STYLE_NAME), show_task(task).text, style(STYLE_PLAIN));
}

static void print_waker(const struct wl_waker *waker)
{
	static const char *const phrases[] = {
		[WL_WAKER_UNKNOWN] = "something that the trace does not show",
		[WL_WAKER_TIMER] = "a timer",
		[WL_WAKER_HARDIRQ] = "an interrupt",
		[WL_WAKER_SOFTIRQ] = "a softirq",
	};

	fputs("woken by ", stdout);
	if (waker->kind == WL_WAKER_TASK)
		print_task(&waker->task);
	else
		fputs(phrases[waker->kind], stdout);
	if (waker->what)
		printf(" (%s)", show_text(waker->what).text);
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void print_wakers(const struct wl_sleep_row *row)
{
	size_t shown = WL_MIN(row->wakers.count, MOST_WAKERS);

	for (size_t i = 0; i < shown; i++) {
		const struct wl_waker_share *share = &row->wakers.items[i];

		printf("%*s", INDENT, "");
		print_waker(&share->waker);
		if (row->wakers.count > 1)
			printf(": %s in %" PRIu64 " sleep%s", show_duration(share->total_ns).text,
			       share->count, plural(share->count));
		putchar('\n');
		if (share->waker.kind == WL_WAKER_TASK)
			print_stack("from", INDENT + 2, share->waker.stack);
	}
	if (shown < row->wakers.count)
		printf("%*sand by %zu more\n", INDENT, "", row->wakers.count - shown);
}

static void print_place(const struct wl_wake_link *sleep)
{
	print_stack("user", INDENT, sleep->user_stack);
	print_stack("kernel", INDENT, sleep->stack);
}

static void print_heading(uint64_t ns, const struct wl_task_id *task)
{
	printf("\n%s%10s%s  ", style(STYLE_BOLD), show_duration(ns).text, style(STYLE_PLAIN));
	print_task(task);
}

static void print_row(const struct wl_sleep_row *row)
{
	print_heading(row->total_ns, &row->task);
	printf(", state %c, %" PRIu64 " sleep%s", row->state, row->count, plural(row->count));
	if (row->count > 1)
		printf(", longest %s", show_duration(row->max_ns).text);
	if (row->iowait_ns)
		printf(", %s waiting for I/O", show_duration(row->iowait_ns).text);
	putchar('\n');
	print_place(&row->chain[0]);
	print_wakers(row);
}

/* The innermost function that says more than "it slept", or NULL. */
static const char *place_of(const struct wl_wake_link *sleep)
{
	for (unsigned int i = sleep->stack->depth; i-- > 0;)
		if (!strstr(sleep->stack->frames[i].function, "schedule"))
			return sleep->stack->frames[i].function;
	return NULL;
}

static void print_chain(const struct wl_sleep_row *row)
{
	printf("\nThe longest sleep, and the chain of wakers that ended it:\n");
	for (unsigned int i = 0; i < row->chain_length; i++) {
		const struct wl_wake_link *link = &row->chain[i];

		printf("  %s  ", show_seconds(link->end_ns).text);
		print_task(i ? &link[-1].waker.task : &row->task);
		printf(", after %s", show_duration(link->end_ns - link->start_ns).text);
		if (place_of(link))
			printf(" in %s", show_text(place_of(link)).text);
		fputs(", was ", stdout);
		print_waker(&link->waker);
		putchar('\n');
	}
}

static void print_open(const struct wl_sleeps *sleeps)
{
	size_t shown = WL_MIN(sleeps->open.count, MOST_OPEN);

	if (shown)
		printf("\nStill asleep when the trace ends, and not counted above (%zu of %zu):\n",
		       shown, sleeps->open.count);
	for (size_t i = 0; i < shown; i++) {
		const struct wl_open_sleep *open = &sleeps->open.items[i];

		print_heading(open->sleep.end_ns - open->sleep.start_ns, &open->task);
		printf(", state %c, since %s\n", open->sleep.state,
		       show_seconds(open->sleep.start_ns).text);
		print_place(&open->sleep);
	}
}

static void print_verdict(const struct wl_sleep_row *row)
{
	const char *place = place_of(&row->chain[0]);

	print_task(&row->task);
	printf(" slept %s", show_duration(row->total_ns).text);
	if (place)
		printf(" in %s", show_text(place).text);
	fputs(row->wakers.count > 1 ? ", mostly " : ", ", stdout);
	print_waker(&row->wakers.items[0].waker);
	puts(".");
}

void sleep_print_text(const struct wl_sleeps *sleeps, size_t rows)
{
	const struct wl_sleep_row *longest = sleeps->rows.items;

	if (rows)
		print_verdict(longest);
	else
		puts("No sleep begins and ends within the trace.");
	for (size_t i = 0; i < rows; i++)
		print_row(&sleeps->rows.items[i]);
	if (rows < sleeps->rows.count)
		printf("\n%zu smaller row%s not shown; see --top and --task.\n",
		       sleeps->rows.count - rows, plural(sleeps->rows.count - rows));
	wl_vec_for_each(row, &sleeps->rows)
		if (row->max_ns > longest->max_ns)
			longest = row;
	if (rows)
		print_chain(longest);
	print_open(sleeps);
	if (rows && !sleeps->has_user_stacks)
		printf("\nTo see where %s, record with `whylate record --stacks user`.\n",
		       sleeps->has_stacks ? "in their own code they slept" : "they slept");
}
