// SPDX-License-Identifier: GPL-2.0-or-later
/* plant: runs a periodic task, delays it once in a chosen way, and prints what it measured. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plant.h"

#define MAIN_PRIORITY 95

struct plan plan = {
	.victim_name = "control",
	.cycles_before = 20,
	.cycles_after = 5,
	.period_ns = 2000000,
	.length_ns = 6000000,
	.other_cpu = 1,
};

/* For the threads to settle, even while every call is traced. */
static int64_t start_up_ns = 20 * NS_PER_MS;
static pthread_barrier_t victim_done;
static pid_t actor_tids[MAX_ACTORS];
static struct lateness worst;

static void usage(void)
{
	puts("usage: plant [OPTION]... KIND\n\n"
	     "  --cycles N     clean cycles before the delay (20)\n"
	     "  --start-up MS  idle before the first (20)\n"
	     "  --after N      and after it (5)\n"
	     "  --period US    (2000)\n"
	     "  --length US    of the delay (6000)\n"
	     "  --wait HOW     nanosleep (default), timerfd, posix, wall for the time of day,\n"
	     "                 or wakeup by another thread\n"
	     "  --cpu N        of the delayed task (0)\n"
	     "  --other-cpu N  of the waker, and to migrate to (1)\n"
	     "  --name NAME    of the delayed task (control); the culprit is archiver\n");
	for (const struct kind *kind = kinds; kind->name; kind++)
		printf("  %-10s %s\n", kind->name, kind->summary);
}

static int number(const char *text, int least)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (end == text || *end || value < least || value > INT32_MAX)
		errx(2, "'%s' is not a whole number of at least %d", text, least);
	return (int)value;
}

static enum wait_method wait_method(const char *name)
{
	static const char *const names[] = { "nanosleep", "timerfd", "posix", "wall", "wakeup" };

	for (int i = WAIT_NANOSLEEP; i <= WAIT_WAKEUP; i++)
		if (!strcmp(name, names[i]))
			return i;
	errx(2, "unknown way to wait '%s'; see --help", name);
}

static const struct kind *find_kind(const char *name)
{
	for (const struct kind *kind = kinds; kind->name; kind++)
		if (!strcmp(name, kind->name))
			return kind;
	errx(2, "unknown kind '%s'; see --help", name);
}

static const struct kind *parse_arguments(int argc, char **argv)
{
	static const struct option options[] = {
		{ "cycles", required_argument, NULL, 'n' },
		{ "start-up", required_argument, NULL, 's' },
		{ "after", required_argument, NULL, 'a' },
		{ "period", required_argument, NULL, 'p' },
		{ "length", required_argument, NULL, 'l' },
		{ "wait", required_argument, NULL, 'w' },
		{ "cpu", required_argument, NULL, 'c' },
		{ "other-cpu", required_argument, NULL, 'o' },
		{ "name", required_argument, NULL, 'N' },
		{ "help", no_argument, NULL, 'h' },
		{ NULL },
	};
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		switch (option) {
		case 'n':
			plan.cycles_before = number(optarg, 1);
			break;
		case 's':
			start_up_ns = number(optarg, 1) * NS_PER_MS;
			break;
		case 'a':
			plan.cycles_after = number(optarg, 0);
			break;
		case 'p':
			plan.period_ns = (int64_t)number(optarg, 10) * NS_PER_US;
			break;
		case 'l':
			plan.length_ns = (int64_t)number(optarg, 1) * NS_PER_US;
			break;
		case 'w':
			plan.wait = wait_method(optarg);
			break;
		case 'c':
			plan.cpu = number(optarg, 0);
			break;
		case 'o':
			plan.other_cpu = number(optarg, 0);
			break;
		case 'N':
			plan.victim_name = optarg;
			break;
		case 'h':
			usage();
			exit(0);
		default:
			exit(2);
		}
	}
	if (optind != argc - 1)
		errx(2, "give one KIND; see --help");
	return find_kind(argv[optind]);
}

static void *run_actor(void *argument)
{
	const struct actor *actor = argument;

	actor_tids[actor - plan.kind->actors] = gettid();
	become(actor->name, actor->policy, actor->priority,
	       actor->on_other_cpu ? plan.other_cpu : plan.cpu);
	sleep_until(plan.planted_due_ns - plan.period_ns * actor->lead_percent / 100);
	actor->act();
	plan.actors_at_work--;
	/* A thread's exit would disturb the victim's last cycles. */
	pthread_barrier_wait(&victim_done);
	return NULL;
}

static void *run_victim_thread(void *unused)
{
	worst = run_victim();
	pthread_barrier_wait(&victim_done);
	return unused;
}

static pthread_t start_thread(void *(*function)(void *), const void *argument)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, function, (void *)argument);
	must(!errno, "pthread_create");
	return thread;
}

static void run_threads(int actors)
{
	pthread_t threads[MAX_ACTORS + 2];
	int count = 0;

	pthread_barrier_init(&victim_done, NULL, actors + 1);
	plan.actors_at_work = actors;
	plan.first_due_ns = now_ns() + start_up_ns;
	plan.planted_due_ns = plan.first_due_ns + plan.cycles_before * plan.period_ns;
	for (int i = 0; i < actors; i++)
		threads[count++] = start_thread(run_actor, &plan.kind->actors[i]);
	if (plan.wait == WAIT_WAKEUP)
		threads[count++] = start_thread(run_waker, NULL);
	threads[count++] = start_thread(run_victim_thread, NULL);
	while (count)
		pthread_join(threads[--count], NULL);
	/* A joined thread may still be exiting, and would wait behind whatever runs next. */
	usleep(10000);
}

static void print_result(const struct kind *kind, int actors)
{
	printf("{\"kind\":\"%s\",\"late_ns\":%" PRId64 ",\"from_ns\":%" PRId64
	       ",\"first_late_ns\":%" PRId64 ",\"tids\":{\"victim\":%d",
	       kind->name, worst.late_ns, worst.from_ns, worst.first_late_ns, plan.victim_tid);
	for (int i = 0; i < actors; i++)
		printf(",\"%s\":%d", kind->actors[i].name, actor_tids[i]);
	puts("}}");
}

int main(int argc, char **argv)
{
	const struct kind *kind = parse_arguments(argc, argv);
	int actors = 0;

	plan.kind = kind;
	if (kind->remote_wakeup)
		plan.wait = WAIT_WAKEUP;
	while (actors < MAX_ACTORS && kind->actors[actors].name)
		actors++;
	if (kind->action)
		open_module();
	/* A page fault on the host's files would be a delay of its own. */
	must(!mlockall(MCL_CURRENT), "mlockall");
	if (kind->set_up)
		kind->set_up();
	/* Threads inherit this, so none waits behind ordinary tasks to start. */
	become("plant", SCHED_FIFO, MAIN_PRIORITY, plan.cpu);
	run_threads(actors);
	if (kind->tear_down)
		kind->tear_down();
	print_result(kind, actors);
	return 0;
}
