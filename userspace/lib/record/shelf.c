// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/shelf.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MOST_FINDINGS 1000

static int write_file(const struct wl_recording *recording, const char *path,
		      struct wl_error *error)
{
	struct wl_output output;
	int ret = wl_output_open(&output, path, error);

	output.stays = true;
	if (!ret && recording)
		ret = wl_recording_write(recording, NULL, NULL, &output, error) ?:
			      wl_output_commit(&output, error);
	wl_output_close(&output);
	return ret;
}

/* A name that no file has: those of an earlier watch are never touched. */
static void choose_path(const struct wl_shelf *shelf, const char *label, char *path)
{
	time_t now = time(NULL);
	char name[96] = "";
	struct stat status;
	size_t length;
	struct tm day;

	if (localtime_r(&now, &day))
		strftime(name, sizeof(name), "%Y%m%d-%H%M%S-", &day);
	for (length = strlen(name); *label && length < sizeof(name) - 1; label++)
		name[length++] = isalnum((unsigned char)*label) || *label == '-' ? *label : '_';
	name[length] = '\0';
	snprintf(path, PATH_MAX, "%s/%s.dat", shelf->directory, name);
	for (int i = 2; !lstat(path, &status); i++)
		snprintf(path, PATH_MAX, "%s/%s-%d.dat", shelf->directory, name, i);
}

int wl_shelf_open(struct wl_shelf *shelf, struct wl_error *error)
{
	char path[PATH_MAX];

	if (!mkdir(shelf->directory, 0755)) {
		int fd = open(shelf->directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

		if (fd >= 0) {
			wl_give_to_sudo_user(fd);
			close(fd);
		}
	} else if (errno != EEXIST) {
		return wl_fail(error, errno, "cannot make the folder %s: %s; give another with -o",
			       shelf->directory, strerror(errno));
	}
	choose_path(shelf, "catch", path);
	return write_file(NULL, path, error);
}

void wl_shelf_free(struct wl_shelf *shelf)
{
	wl_vec_for_each(each, &shelf->list)
		free(each->file);
	wl_vec_free(&shelf->list);
	wl_vec_free(&shelf->counts);
}

int wl_shelf_save(const struct wl_shelf *shelf, const char *label,
		  const struct wl_recording *recording, char *path, struct wl_error *error)
{
	choose_path(shelf, label, path);
	return write_file(recording, path, error);
}

static int count_cause(struct wl_shelf *shelf, const struct wl_finding *finding)
{
	wl_vec_for_each(known, &shelf->counts) {
		if (known->cause == finding->cause && known->reason == finding->reason) {
			known->count += finding->count;
			return 0;
		}
	}
	if (!wl_vec_add(&shelf->counts))
		return -ENOMEM;
	shelf->counts.items[shelf->counts.count - 1] =
		(struct wl_cause_count){ finding->cause, finding->reason, finding->count };
	return 0;
}

static bool is_worse(const struct wl_shelved *a, const struct wl_shelved *b)
{
	return a->first_rank != b->first_rank ? a->first_rank :
						a->finding.max_ns > b->finding.max_ns;
}

/* Returns its place in the list, or NULL when out of memory. */
static struct wl_shelved *rank(struct wl_shelf *shelf, const struct wl_finding *finding,
			       bool first_rank)
{
	struct wl_shelved *place = NULL, entry = { .finding = *finding, .first_rank = first_rank };

	wl_vec_for_each(known, &shelf->list)
		if (wl_finding_is(&known->finding, finding))
			place = known;
	if (place) {
		entry = *place;
		entry.finding.count += finding->count;
		entry.finding.max_ns = WL_MAX(entry.finding.max_ns, finding->max_ns);
		entry.first_rank |= first_rank;
	} else {
		entry.finding.count = 1;
		place = wl_vec_add(&shelf->list);
	}
	if (!place)
		return NULL;
	for (; place > shelf->list.items && is_worse(&entry, place - 1); place--)
		*place = place[-1];
	*place = entry;
	return place;
}

static void drop_the_rest(struct wl_shelf *shelf)
{
	for (size_t i = shelf->most_files; i < shelf->list.count; i++) {
		struct wl_shelved *entry = &shelf->list.items[i];

		if (entry->file)
			unlink(entry->file);
		free(entry->file);
		entry->file = NULL;
		entry->file_ns = 0;
	}
	shelf->list.count = WL_MIN(shelf->list.count, WL_MAX(shelf->most_files, MOST_FINDINGS));
}

static int write_first(const struct wl_shelf *shelf, struct wl_shelved *entry,
		       const struct wl_recording *recording, struct wl_error *error)
{
	const struct wl_finding *finding = &entry->finding;
	const char *detail = finding->culprit[0] ? finding->culprit : finding->what;
	char label[256], path[PATH_MAX];
	int ret;

	snprintf(label, sizeof(label), "%s%s%s", wl_cause_name(finding->cause),
		 detail[0] ? "-" : "", detail);
	ret = wl_shelf_save(shelf, label, recording, path, error);
	if (ret)
		return ret;
	entry->file = strdup(path);
	return entry->file ? 0 : wl_fail_memory(error);
}

int wl_shelf_add(struct wl_shelf *shelf, const struct wl_finding *finding, bool first_rank,
		 const struct wl_recording *recording, const char **file, struct wl_error *error)
{
	struct wl_shelved *entry =
		count_cause(shelf, finding) ? NULL : rank(shelf, finding, first_rank);
	int ret = 0;

	*file = NULL;
	if (!entry)
		return wl_fail_memory(error);
	/* A finding that has moved up may have no file of its worst window. The next one stands in.
	 */
	if ((size_t)(entry - shelf->list.items) < shelf->most_files &&
	    finding->max_ns > entry->file_ns) {
		ret = entry->file ? write_file(recording, entry->file, error) :
				    write_first(shelf, entry, recording, error);
		if (!ret) {
			entry->file_ns = finding->max_ns;
			*file = entry->file;
		}
	}
	/* Nothing is given up for a file that could not be written. */
	if (!ret || shelf->list.count > 2 * WL_MAX(shelf->most_files, MOST_FINDINGS))
		drop_the_rest(shelf);
	return ret;
}
