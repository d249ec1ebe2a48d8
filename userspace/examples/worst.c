// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints a trace's worst window. cc worst.c $(pkg-config --cflags --libs whylate) */
#include <inttypes.h>
#include <stdio.h>
#include <whylate.h>

int main(int argc, char **argv)
{
	struct whylate_options options = { .size = sizeof(options),
					   .task = argc > 2 ? argv[2] : NULL };
	const char *path = argc > 1 ? argv[1] : "whylate.dat";
	const struct whylate_window *window;
	const struct whylate_cause *cause;
	const struct whylate_function *function;
	struct whylate_report *report;
	char message[1024];

	if (whylate_explain(path, &options, &report, message, sizeof(message))) {
		fprintf(stderr, "%s\n", message);
		return 2;
	}
	for (size_t i = 0; whylate_warning_at(report, i); i++)
		fprintf(stderr, "warning: %s\n", whylate_warning_at(report, i));
	window = whylate_window_at(report, 0);
	if (window) {
		printf("%s[%d] ran %" PRIu64 " ns late\n", window->comm, window->tid,
		       window->end_ns - window->start_ns);
		for (size_t i = 0; (cause = whylate_cause_at(window, i)); i++)
			printf("%12" PRIu64 " ns  %s\n", cause->ns, cause->name);
		function = whylate_function_at(window, 0);
		if (function)
			printf("%s %s\n", function->certain ? "in" : "probably in", function->name);
	}
	whylate_free(report);
	return 0;
}
