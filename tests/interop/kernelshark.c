// SPDX-License-Identifier: GPL-2.0-or-later
/* Loads a trace as KernelShark does, with its own library, and prints a line for each event. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <kernelshark/libkshark-tepdata.h>

int main(int argc, char **argv)
{
	struct kshark_context *context = NULL;
	struct kshark_entry **entries = NULL;
	ssize_t count;

	if (argc != 2 || !kshark_instance(&context) || kshark_open(context, argv[1]) < 0)
		return 1;
	if (kshark_tep_init_all_buffers(context, 0) < 0)
		return 1;
	count = kshark_load_all_entries(context, &entries);
	for (ssize_t i = 0; i < count; i++) {
		char *event = kshark_get_event_name(entries[i]);
		char *task = kshark_get_task(entries[i]);

		printf("%" PRId64 " %d %s %s\n", entries[i]->ts, entries[i]->cpu, event, task);
		free(event);
		free(task);
	}
	return count <= 0;
}
