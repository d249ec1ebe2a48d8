// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernel/preemption.h"

#include <string.h>

const char *wl_preemption_in_header(const char *text, size_t length)
{
	/* Before 6.15, and then as preempt_model_str() has it. */
	static const char *const models[][2] = {
		{ "(M:server ", "none" },	  { "(M:desktop ", "voluntary" },
		{ "(M:preempt ", "full" },	  { "(M:lazy ", "lazy" },
		{ "(M:preempt_rt ", "rt" },	  { "(M:NONE ", "none" },
		{ "(M:VOLUNTARY ", "voluntary" }, { "(M:PREEMPT ", "full" },
		{ "(M:PREEMPTLAZY ", "lazy" },	  { "(M:PREEMPT_", "rt" },
		{ "(M:PREEMPT(none)", "none" },	  { "(M:PREEMPT(voluntary)", "voluntary" },
		{ "(M:PREEMPT(full)", "full" },	  { "(M:PREEMPT(lazy)", "lazy" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (memmem(text, length, models[i][0], strlen(models[i][0])))
			return models[i][1];
	return NULL;
}
