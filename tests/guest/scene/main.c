// SPDX-License-Identifier: GPL-2.0-or-later
/* scene: ordinary programs delay a periodic task, which prints what it measured. */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scene.h"

#define START_UP_NS (20 * NS_PER_MS) /* for the tasks to settle, even while calls are traced */
#define CYCLES_BEFORE 20
#define DEFAULT_PERIOD_US 2000
#define MAIN_PRIORITY 1
#define MAX_FILES 8192

static const struct scene *const tables[] = { late_scenes, slow_scenes, NULL };

struct stage *stage;
/* The actors and the main thread meet here thrice: all prepared, times set, victim finished. */
static pthread_barrier_t *cue;

static void usage(void)
{
	puts("usage: scene [OPTION]... SCENE\n\n"
	     "The victim is the thread audio, on CPU 0. tests/guest/scene-guest.sh makes the cgroups,\n"
	     "disks and settings that a scene needs.\n\n"
	     "  --mark         write a marker when a cycle ends after the next was due\n"
	     "  --spans        mark each cycle's work as the span frame\n"
	     "  --module FILE  for the scene module\n");
	for (const struct scene *const *table = tables; *table; table++)
		for (const struct scene *scene = *table; scene->name; scene++)
			printf("  %-14s %s\n", scene->name, scene->summary);
}

static const struct scene *find_scene(const char *name)
{
	for (const struct scene *const *table = tables; *table; table++)
		for (const struct scene *scene = *table; scene->name; scene++)
			if (!strcmp(name, scene->name))
				return scene;
	errx(2, "unknown scene '%s'; see --help", name);
}

static void read_command_line(int argc, char **argv)
{
	static const struct option options[] = {
		{ "mark", no_argument, NULL, 'm' },
		{ "spans", no_argument, NULL, 's' },
		{ "module", required_argument, NULL, 'k' },
		{ "help", no_argument, NULL, 'h' },
		{ NULL },
	};
	int option;

	stage->module = "no --module";
	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'h')
			usage();
		if (option == 'h' || option == '?')
			exit(option == 'h' ? 0 : 2);
		stage->mark_underruns |= option == 'm';
		stage->mark_spans |= option == 's';
		if (option == 'k')
			stage->module = optarg;
	}
	if (optind != argc - 1)
		errx(2, "give one SCENE; see --help");
	stage->scene = find_scene(argv[optind]);
}

static void *map_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	must(memory != MAP_FAILED, "mmap");
	return memory;
}

static void join_cgroup(const char *name)
{
	char path[96];

	if (!name)
		return;
	snprintf(path, sizeof(path), "/sys/fs/cgroup/%s/cgroup.procs", name);
	write_file(path, "0");
}

static void *play_actor(void *argument)
{
	const struct actor *actor = argument;

	stage->actor_tids[actor - stage->scene->actors] = gettid();
	join_cgroup(actor->cgroup);
	become(actor->name, actor->policy, actor->priority, actor->on_other_cpu);
	if (actor->prepare)
		actor->prepare();
	pthread_barrier_wait(cue);
	pthread_barrier_wait(cue);
	if (!actor->throughout)
		sleep_until(stage->fateful_due_ns - actor->lead_us * NS_PER_US);
	actor->act();
	stage->actors_at_work -= !actor->throughout;
	/* Its exit would be a delay of its own. */
	pthread_barrier_wait(cue);
	return NULL;
}

static void start_actor(const struct actor *actor)
{
	pthread_t thread;
	pid_t child;

	stage->actors_at_work += !actor->throughout;
	if (actor->sibling) {
		must(!pthread_create(&thread, NULL, play_actor, (void *)actor), "pthread_create");
		return;
	}
	child = fork();
	must(child >= 0, "fork");
	if (child)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	play_actor((void *)actor);
	_exit(0);
}

/* An actor that fails has said why, and would be waited for in vain. */
static void on_child_exit(int signal, siginfo_t *child, void *context)
{
	(void)signal;
	(void)context;
	if (child->si_status)
		_exit(2);
}

static void *play_victim(void *unused)
{
	(void)unused;
	return (void *)run_victim();
}

static const struct measurements *play(const struct scene *scene, int actors)
{
	pthread_barrierattr_t shared;
	pthread_t victim;
	void *measured;

	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(cue, &shared, actors + 1);
	for (int i = 0; i < actors; i++)
		start_actor(&scene->actors[i]);
	join_cgroup(scene->cgroup);
	if (scene->prepare)
		scene->prepare();
	pthread_barrier_wait(cue);
	stage->period_ns = (scene->period_us ?: DEFAULT_PERIOD_US) * NS_PER_US;
	stage->first_due_ns = now_ns() + START_UP_NS;
	stage->fateful_due_ns = stage->first_due_ns + CYCLES_BEFORE * stage->period_ns;
	pthread_barrier_wait(cue);
	must(!pthread_create(&victim, NULL, play_victim, NULL), "pthread_create");
	pthread_join(victim, &measured);
	/* A joined thread may still be exiting, and would wait behind the actors' exits. */
	usleep(5000);
	pthread_barrier_wait(cue);
	while (wait(NULL) > 0)
		;
	return measured;
}

static void print_measurements(const struct measurements *measured, int actors)
{
	printf("{\"scene\":\"%s\",\"cycles\":%d,\"late_ns\":%" PRId64 ",\"late_from_ns\":%" PRId64
	       ",\"cycle_ns\":%" PRId64 ",\"cycle_from_ns\":%" PRId64 ",\"span_ns\":%" PRId64
	       ",\"typical_cycle_ns\":%" PRId64 ",\"tids\":{\"victim\":%d",
	       stage->scene->name, measured->cycles, measured->worst_delay.ns,
	       measured->worst_delay.from_ns, measured->worst_cycle.ns,
	       measured->worst_cycle.from_ns, measured->worst_span.ns, measured->typical_cycle_ns,
	       measured->tid);
	for (int i = 0; i < actors; i++)
		printf(",\"%s\":%d", stage->scene->actors[i].name, stage->actor_tids[i]);
	puts("}}");
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_sigaction = on_child_exit,
				    .sa_flags = SA_SIGINFO | SA_RESTART };
	int actors = 0;

	stage = map_shared(sizeof(*stage));
	cue = map_shared(sizeof(*cue));
	read_command_line(argc, argv);
	while (actors < MAX_ACTORS && stage->scene->actors[actors].name)
		actors++;
	must(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MAX_FILES, MAX_FILES }), "setrlimit");
	must(!pipe(stage->pipe) && !sigaction(SIGCHLD, &action, NULL), "starting");
	/* Small pages, whatever the kernel's default. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	must(!mlockall(MCL_CURRENT), "mlockall");
	/* Ahead of the actors, so that it keeps its times. */
	become("player", SCHED_FIFO | SCHED_RESET_ON_FORK, MAIN_PRIORITY, 0);
	print_measurements(play(stage->scene, actors), actors);
	return 0;
}
