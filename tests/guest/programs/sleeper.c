// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sleeps in three places: on a timer, on a pipe that the thread "writer" fills, and on a mutex that
 * the thread "holder" has. Prints, as JSON, how long each took by its own clock, on which line, and
 * the threads' ids as it sees them. It is built without frame pointers.
 *
 * usage: sleeper [ROUNDS [deep|signal]]
 */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define PLACE __attribute__((noinline))
#define NS_PER_MS 1000000L

struct place {
	long ns;
	int line;
	int waker;
	sem_t go;
};

static struct place on_timer, on_pipe, on_mutex;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t held;
static int pipe_fds[2];
static long rounds = 5;

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

#define TIMED(place, call)                         \
	do {                                       \
		long start_ns = now_ns();          \
		if ((call) < 0)                    \
			abort();                   \
		(place).ns += now_ns() - start_ns; \
		(place).line = __LINE__;           \
	} while (0)

static int nap(long ms)
{
	return nanosleep(&(struct timespec){ .tv_nsec = ms * NS_PER_MS }, NULL);
}

static PLACE void wait_for_timer(void)
{
	TIMED(on_timer, nap(20));
}

static PLACE void wait_for_pipe(void)
{
	char byte;

	sem_post(&on_pipe.go);
	TIMED(on_pipe, read(pipe_fds[0], &byte, 1));
}

static PLACE void wait_for_mutex(void)
{
	sem_post(&on_mutex.go);
	sem_wait(&held);
	TIMED(on_mutex, pthread_mutex_lock(&mutex));
	pthread_mutex_unlock(&mutex);
}

static void *writer(void *unused)
{
	prctl(PR_SET_NAME, "writer");
	on_pipe.waker = gettid();
	for (long i = 0; i < rounds; i++) {
		sem_wait(&on_pipe.go);
		nap(30);
		if (write(pipe_fds[1], "", 1) != 1)
			abort();
	}
	return unused;
}

static void *holder(void *unused)
{
	prctl(PR_SET_NAME, "holder");
	on_mutex.waker = gettid();
	for (long i = 0; i < rounds; i++) {
		sem_wait(&on_mutex.go);
		pthread_mutex_lock(&mutex);
		sem_post(&held);
		nap(40);
		pthread_mutex_unlock(&mutex);
	}
	return unused;
}

/* Its frame is larger than any sample's copy of the stack. */
static PLACE void under_large_frame(void)
{
	volatile char filler[128 * 1024];

	filler[0] = 0;
	wait_for_timer();
	filler[1] = filler[0];
}

static void in_handler(int signal)
{
	(void)signal;
	wait_for_timer();
}

static void print_place(const char *name, const struct place *place)
{
	printf(", \"%s\": {\"ns\": %ld, \"line\": %d, \"waker\": %d}", name, place->ns, place->line,
	       place->waker);
}

int main(int argc, char **argv)
{
	const char *variant = argc > 2 ? argv[2] : "";
	pthread_t threads[2];

	if (argc > 1)
		rounds = strtol(argv[1], NULL, 10);
	if (pipe(pipe_fds) || sem_init(&held, 0, 0) || sem_init(&on_pipe.go, 0, 0) ||
	    sem_init(&on_mutex.go, 0, 0) || pthread_create(&threads[0], NULL, writer, NULL) ||
	    pthread_create(&threads[1], NULL, holder, NULL))
		return 1;
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = in_handler }, NULL);
	for (long i = 0; i < rounds; i++) {
		if (!strcmp(variant, "deep"))
			under_large_frame();
		else if (!strcmp(variant, "signal"))
			raise(SIGUSR1);
		else
			wait_for_timer();
		wait_for_pipe();
		wait_for_mutex();
	}
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	printf("{\"tid\": %d", gettid());
	print_place("timer", &on_timer);
	print_place("pipe", &on_pipe);
	print_place("mutex", &on_mutex);
	puts("}");
	return 0;
}
