// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/interrupt.h"

#include <signal.h>
#include <unistd.h>

#include "base/util.h"

static volatile sig_atomic_t caught;

/* The alarm ends a wait that began just after the signal, such as a write to a full pipe. */
static void on_signal(int number)
{
	caught = number;
	alarm(1);
}

void catch_interrupts(void)
{
	static const int numbers[] = {
		SIGINT, SIGTERM, SIGQUIT, SIGALRM, SIGHUP, SIGUSR1, SIGUSR2
	};
	const struct sigaction action = { .sa_handler = on_signal };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction before;

		sigaction(numbers[i], &action, &before);
		/* nohup asks for the work to go on. */
		if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN)
			sigaction(SIGHUP, &before, NULL);
	}
	signal(SIGPIPE, SIG_IGN);
}

bool interrupted(void)
{
	return caught;
}
