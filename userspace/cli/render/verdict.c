// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/verdict.h"

#include <string.h>

#include "state/thresholds.h"

struct shown show_window_kind(const struct wl_window *window)
{
	struct shown shown;

	snprintf(shown.text, sizeof(shown.text), window->name[0] ? "%s \"%.400s\"" : "%s%s",
		 wl_window_kind_name(window->kind), show_text(window->name).text);
	return shown;
}

static void add_policy(struct sentence *sentence, const struct wl_window *window)
{
	if (window->base_prio == WL_NO_PRIO)
		return;
	if (window->base_prio == WL_DEADLINE_PRIO)
		sentence_add(sentence, " as a deadline task");
	else if (wl_is_real_time(window->base_prio))
		sentence_add(sentence, " at %s", show_prio(window->base_prio).text);
	else if (window->base_prio == WL_NICE_0_PRIO)
		sentence_add(sentence, " as a normal task");
	else
		sentence_add(sentence, " as a normal task at %s",
			     show_prio(window->base_prio).text);
	if (window->prio != window->base_prio)
		sentence_add(sentence, ", boosted to %s", show_prio(window->prio).text);
}

struct sentence window_headline(const struct wl_window *window)
{
	struct shown length = show_duration(window->duration_ns);
	const char *bound = window->open ? "at least " : "";
	struct sentence sentence = { "" };

	sentence_add(&sentence, "%s ", show_task(&window->task).text);
	if (window->kind == WL_BLOCK)
		sentence_add(&sentence,
			     window->open ? "was blocked for %s%s" :
					    "was blocked for %s%s, then ran",
			     bound, length.text);
	else if (window->kind == WL_DELAY)
		sentence_add(&sentence, "%s %s%s late", window->open ? "was" : "ran", bound,
			     length.text);
	else
		sentence_add(&sentence, "took %s%s for a %s", bound, length.text,
			     show_window_kind(window).text);
	sentence_add(&sentence, " on CPU %d", window->cpu);
	add_policy(&sentence, window);
	return sentence;
}

static void add_place(struct sentence *sentence, const char *lead, const struct wl_share *share)
{
	const struct wl_function *function = share->path ? share->path->function : NULL;

	if (function == &wl_user_mode)
		sentence_add(sentence, "%s in user mode", lead);
	else if (function && (!share->what || strcmp(share->what, function->name) != 0))
		sentence_add(sentence, "%s %sin %s", lead, share->path_certain ? "" : "probably ",
			     show_function(function).text);
}

static void add_inversion(struct sentence *sentence, const struct wl_window *window,
			  const struct wl_share *share, bool capital)
{
	const struct wl_inversion *inversion = &window->inversion;

	sentence_add(sentence,
		     "%s inversion: it (%s) waited for %s, while %s (%s) kept %s off the CPU",
		     capital ? "Priority" : "of a priority", show_prio(window->prio).text,
		     show_task(&share->task).text, show_task(&inversion->task).text,
		     show_prio(inversion->prio).text,
		     inversion->holder.tid == share->task.tid ? "that task" :
								show_task(&inversion->holder).text);
}

static void add_holder(struct sentence *sentence, const struct wl_window *window,
		       const struct wl_share *share, bool capital)
{
	struct sentence lead = { "" };
	const char *words = share->reason ? share->reason->verdict : NULL;

	if (window->inversion.ns) {
		add_inversion(sentence, window, share, capital);
		return;
	}
	if (!words)
		words = window->in_futex ? "{waiter} waited on a futex for {task}" :
					   "{waiter} waited for {task}";
	sentence_fill(sentence, words, window, share, NULL, capital);
	if (wl_is_boosted(share->priority))
		sentence_add(sentence, " (%s)", show_priority(share->priority).text);
	if (share->path && share->path_task.tid != share->task.tid)
		sentence_add(&lead, ", which waited for %s,", show_task(&share->path_task).text);
	else
		sentence_add(&lead, ", which was");
	add_place(sentence, lead.text, share);
}

static const char *words_of(const struct wl_share *share)
{
	return share->reason && share->reason->verdict ? share->reason->verdict :
							 wl_causes[share->cause].verdict;
}

static void add_share(struct sentence *sentence, const struct wl_window *window,
		      const struct wl_share *share, bool capital)
{
	if (share->cause == WL_CAUSE_BLOCKED && share->task.tid != WL_NO_TID) {
		add_holder(sentence, window, share, capital);
		return;
	}
	sentence_fill(sentence, words_of(share), window, share, NULL, capital);
	add_place(sentence, share->cause == WL_CAUSE_BLOCKED ? ", waiting" : ",", share);
}

static bool is_clear(const struct wl_window *window, uint64_t ns)
{
	return ns >= window->duration_ns / 100 * WL_CLEAR_PERCENT;
}

/* Where several tasks share the lead's cause, names them together. Returns whether it did. */
static bool add_rivals(struct sentence *sentence, const struct wl_window *window, bool capital)
{
	const struct wl_share *lead = wl_window_lead(window);
	const struct wl_group *group = window->groups.items;
	unsigned int tasks = 0;

	if (!wl_causes[lead->cause].has_culprit || lead->cause == WL_CAUSE_UNKNOWN || !group ||
	    !is_clear(window, wl_window_cause_ns(window, lead->cause)))
		return false;
	wl_vec_for_each(share, &window->shares)
		tasks += share->cause == lead->cause && share->task.tid != lead->task.tid;
	if (group->threads > 1 && is_clear(window, group->ns) && tasks) {
		struct sentence name = { "" };

		sentence_add(&name, "%s,", show_group(group).text);
		sentence_fill(sentence, words_of(lead), window, lead, name.text, capital);
		return true;
	}
	if (lead->cause != WL_CAUSE_RUN_QUEUE || !tasks)
		return false;
	sentence_fill(sentence, "{waiter} was queued", window, lead, NULL, capital);
	sentence_add(sentence, " while %u other tasks took their turns, %s the longest", tasks + 1,
		     group->threads > 1 ? show_group(group).text : show_task(&lead->task).text);
	return true;
}

/* Returns whether it has begun the sentence. */
static bool add_comparison(struct sentence *sentence, const struct wl_window *window)
{
	const struct wl_share *lead = wl_window_lead(window);

	if (!window->compared || window->duration_ns <= window->typical_ns ||
	    lead->ns <= lead->typical_ns)
		return false;
	sentence_add(sentence, "It took %s, usually %s; %s more because ",
		     show_duration(window->duration_ns).text,
		     show_duration(window->typical_ns).text,
		     show_duration(lead->ns - lead->typical_ns).text);
	return true;
}

struct sentence window_verdict(const struct wl_window *window)
{
	const struct wl_share *lead = wl_window_lead(window);
	struct sentence sentence = { "" };
	bool compared, begun;

	if (lead->suspects)
		sentence_add(&sentence, "Inferred, not observed: ");
	compared = add_comparison(&sentence, window);
	begun = compared || lead->suspects;
	if (is_clear(window, lead->ns) || !add_rivals(&sentence, window, !begun)) {
		add_share(&sentence, window, lead, !begun);
		if (!is_clear(window, lead->ns) && !compared)
			sentence_add(&sentence, " (%.0f%% of the time)",
				     100.0 * (double)lead->ns / (double)window->duration_ns);
	}
	sentence_add(&sentence, ".");
	if (lead->suspects)
		sentence_add(&sentence, " Other suspects: %s.", lead->suspects);
	return sentence;
}

static bool mentions_origin(const char *words)
{
	return words && strstr(words, "{origin}");
}

struct sentence window_reason(const struct wl_window *window)
{
	const struct wl_share *lead = wl_window_lead(window);
	const struct wl_reason *reason = lead->reason;
	struct sentence sentence = { "" };

	if (reason && reason->why) {
		sentence_fill(&sentence, reason->why, window, lead, NULL, true);
		sentence_add(&sentence, ".");
	}
	if (reason && lead->origin.tid != WL_NO_TID && !mentions_origin(reason->why) &&
	    !mentions_origin(reason->verdict))
		sentence_add(&sentence, "%sIt was set off by %s.", sentence.text[0] ? " " : "",
			     show_task(&lead->origin).text);
	return sentence;
}
