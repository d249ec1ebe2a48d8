// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/sentence.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"

void sentence_add(struct sentence *sentence, const char *format, ...)
{
	size_t length = strlen(sentence->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence->text + length, sizeof(sentence->text) - length, format, arguments);
	va_end(arguments);
}

struct shown show_prio(int prio)
{
	struct shown shown = { "unknown priority" };

	if (prio == WL_NO_PRIO)
		return shown;
	if (prio < 0)
		snprintf(shown.text, sizeof(shown.text), "deadline");
	else if (prio < WL_FAIR_PRIO)
		snprintf(shown.text, sizeof(shown.text), "real-time priority %d", 99 - prio);
	else
		snprintf(shown.text, sizeof(shown.text), "nice %d", prio - WL_NICE_0_PRIO);
	return shown;
}

static struct shown shown_from(const struct sentence *sentence)
{
	struct shown shown;

	wl_copy_text(shown.text, sizeof(shown.text), sentence->text, sizeof(sentence->text));
	return shown;
}

struct shown show_priority(struct wl_priority priority)
{
	struct sentence words = { "" };

	if (!wl_is_boosted(priority))
		return show_prio(priority.now);
	sentence_add(&words, "%s, boosted to %s", show_prio(priority.base).text,
		     show_prio(priority.now).text);
	return shown_from(&words);
}

struct shown show_group(const struct wl_group *group)
{
	const struct wl_task_id *task = &group->task;
	struct sentence words = { "" };

	sentence_add(&words, "%s", show_text(task->process ?: task->comm ?: "<...>").text);
	if (task->cgroup && strcmp(task->cgroup, "/") != 0)
		sentence_add(&words, " in %s", show_text(task->cgroup).text);
	if (group->threads > 1)
		sentence_add(&words, ", %u threads", group->threads);
	return shown_from(&words);
}

struct shown show_function(const struct wl_function *function)
{
	struct sentence words = { "" };

	sentence_add(&words, "%s", show_text(function->name).text);
	if (function->module)
		sentence_add(&words, function->in_user ? " (%s)" : " [%s]",
			     show_text(function->module).text);
	return shown_from(&words);
}

struct filling {
	const struct wl_window *window;
	const struct wl_share *share;
	const char *task;
};

/* Empty for no task. */
static struct shown show_actor(const struct filling *filling, const struct wl_task_id *task)
{
	if (task->tid == WL_NO_TID)
		return (struct shown){ "" };
	return task->tid == filling->window->task.tid ? (struct shown){ "it" } : show_task(task);
}

static struct shown value_of(const struct filling *filling, const char *name)
{
	const struct wl_share *share = filling->share;
	struct sentence words = { "" };

	if (wl_starts_with(name, "{task}") && !filling->task)
		return show_actor(filling, &share->task);
	if (wl_starts_with(name, "{its}"))
		return filling->task ? (struct shown){ "their" } : (struct shown){ "its" };
	if (wl_starts_with(name, "{origin}"))
		return show_actor(filling, &share->origin);
	if (wl_starts_with(name, "{prio}"))
		return show_priority(share->priority);
	if (wl_starts_with(name, "{waiter_prio}"))
		return show_prio(share->waiter_prio);
	if (wl_starts_with(name, "{what}"))
		return show_text(share->what ?: "");
	if (wl_starts_with(name, "{task}"))
		sentence_add(&words, "%s", filling->task);
	else if (!share->held_timer)
		return show_actor(filling, &share->waiter);
	else if (share->waiter.tid == filling->window->task.tid)
		sentence_add(&words, "the thread that runs its timer");
	else
		sentence_add(&words, "the thread that runs the timer of %s",
			     show_task(&share->waiter).text);
	return shown_from(&words);
}

static bool lacks_value(const struct filling *filling, const char *words, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (words[i] == '{' && !value_of(filling, words + i).text[0])
			return true;
	return false;
}

void sentence_fill(struct sentence *sentence, const char *words, const struct wl_window *window,
		   const struct wl_share *share, const char *task, bool capital)
{
	const struct filling filling = { window, share, task };
	char *first = sentence->text + strlen(sentence->text);

	/* A name keeps its spelling at the start of a sentence. */
	if (words[0] == '{') {
		struct shown value = value_of(&filling, words);

		capital &= !value.text[0] || !strcmp(value.text, "it") ||
			   wl_starts_with(value.text, "the ");
	}
	while (*words) {
		size_t length = strcspn(words, "[]{");

		sentence_add(sentence, "%.*s", (int)length, words);
		words += length;
		if (*words == '{') {
			struct shown value = value_of(&filling, words);

			sentence_add(sentence, "%s", value.text[0] ? value.text : "some task");
			words += strcspn(words, "}");
		} else if (*words == '[' && lacks_value(&filling, words, strcspn(words, "]"))) {
			words += strcspn(words, "]");
		}
		words += !!*words;
	}
	if (capital)
		*first = (char)toupper((unsigned char)*first);
}
