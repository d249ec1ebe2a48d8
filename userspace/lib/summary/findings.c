// SPDX-License-Identifier: LGPL-2.1-or-later
#include "summary/findings.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

static void copy(char *out, size_t size, const char *text)
{
	wl_copy_text(out, size, text ?: "", text ? strlen(text) : 0);
}

/* "ksoftirqd/3", "kworker/u4:4" and "kworker/1:1H-kblockd" are one of many; "irq/61-nic" is not. */
static void drop_suffix(char *name)
{
	char *slash = strchr(name, '/');
	size_t length = slash ? strspn(slash + 1, "0123456789u:H") : 0;

	if (length && slash != name && strpbrk(slash, "0123456789") &&
	    (!slash[1 + length] || memchr(slash, ':', length + 1)))
		*slash = '\0';
}

struct wl_finding wl_finding_of(const struct wl_window *window)
{
	const struct wl_share *share = wl_window_lead(window);
	const struct wl_task_id *culprit =
		share->task.tid != WL_NO_TID ? &share->task : &share->origin;
	struct wl_finding finding = { .cause = share->cause,
				      .reason = share->reason ? share->reason->name : NULL,
				      .count = 1,
				      .max_ns = window->duration_ns };

	copy(finding.what, sizeof(finding.what), share->what);
	copy(finding.culprit, sizeof(finding.culprit), culprit->process ?: culprit->comm);
	drop_suffix(finding.culprit);
	/* An address is another one after the next boot. */
	if (share->path && !share->path->function->unnamed)
		copy(finding.function, sizeof(finding.function), share->path->function->name);
	return finding;
}

bool wl_finding_is(const struct wl_finding *a, const struct wl_finding *b)
{
	return a->cause == b->cause && a->reason == b->reason && !strcmp(a->what, b->what) &&
	       !strcmp(a->culprit, b->culprit) && !strcmp(a->function, b->function);
}

struct wl_finding *wl_findings_find(const struct wl_findings *findings,
				    const struct wl_finding *finding)
{
	wl_vec_for_each(known, &findings->list)
		if (wl_finding_is(known, finding))
			return known;
	return NULL;
}

struct wl_finding *wl_findings_add(struct wl_findings *findings, const struct wl_finding *finding)
{
	struct wl_finding *known = wl_findings_find(findings, finding);

	if (known) {
		known->count += finding->count;
		known->max_ns = WL_MAX(known->max_ns, finding->max_ns);
		return known;
	}
	known = wl_vec_add(&findings->list);
	if (known)
		*known = *finding;
	return known;
}

static int add_windows(struct wl_findings *findings, const struct wl_window *windows, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct wl_finding finding = wl_finding_of(&windows[i]);

		if (!wl_findings_add(findings, &finding))
			return -ENOMEM;
	}
	return 0;
}

int wl_findings_collect(struct wl_findings *findings, const struct wl_explanation *explanation)
{
	if (add_windows(findings, explanation->windows.items, explanation->windows.count) ||
	    add_windows(findings, explanation->runners_up.items, explanation->runners_up.count))
		return -ENOMEM;
	wl_findings_sort(findings);
	return 0;
}

static int by_length(const void *left, const void *right)
{
	const struct wl_finding *a = left, *b = right;

	return WL_ORDER(b->max_ns, a->max_ns)	    ?:
		       WL_ORDER(b->count, a->count) ?:
		       WL_ORDER(a->cause, b->cause) ?:
						      strcmp(a->culprit, b->culprit);
}

void wl_findings_sort(struct wl_findings *findings)
{
	wl_vec_sort(&findings->list, by_length);
}

void wl_findings_free(struct wl_findings *findings)
{
	wl_vec_free(&findings->list);
}
