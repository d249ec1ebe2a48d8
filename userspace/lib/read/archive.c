// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "read/inflate.h"

#define MAX_MEMBERS 100000
#define LISTED_BYTES 600

/* Names for a message, as many as fit. */
struct list {
	char text[LISTED_BYTES + sizeof(", ...")];
	size_t count, length;
};

struct unpacker {
	struct archive *archive;
	const struct wl_input *input;
	struct wl_input *spool;
	struct wl_error *error;
	uint64_t unpacked;
	bool broke;
	struct list files, wanted;
	char bytes[WL_PROBE_BYTES];
};

/* Not archive_read_support_filter_all(), which would start other programs. */
static struct archive *new_archive(void)
{
	struct archive *archive = archive_read_new();

	if (!archive)
		return NULL;
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_format_zip(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_raw(archive);
	return archive;
}

static bool is_raw(struct archive *archive)
{
	return archive_format(archive) == ARCHIVE_FORMAT_RAW;
}

/* The last filter is the file itself. */
static int count_wrappers(struct archive *archive)
{
	return archive_filter_count(archive) - 1 + !is_raw(archive);
}

/* A member may be compressed on its own. Only its start is at hand, which may unpack to nothing. */
static bool holds_wanted(wl_wanted_fn wanted, const void *head, size_t size)
{
	struct archive_entry *entry;
	struct archive *archive;
	char inner[WL_PROBE_BYTES];
	bool found;

	if (!size || wanted(head, size))
		return size;
	archive = new_archive();
	if (!archive)
		return true;
	found = archive_read_open_memory(archive, head, size) < ARCHIVE_WARN ||
		archive_read_next_header(archive, &entry) < ARCHIVE_WARN;
	if (!found && count_wrappers(archive)) {
		la_ssize_t got = archive_read_data(archive, inner, sizeof(inner));

		found = got < 0 || wanted(inner, got);
	}
	archive_read_free(archive);
	return found;
}

static void add_name(struct list *list, const char *name)
{
	const char *comma = list->count++ ? ", " : "";
	size_t room = sizeof(list->text) - list->length;

	if (list->length > LISTED_BYTES)
		return;
	if (list->length + strlen(comma) + strlen(name) > LISTED_BYTES) {
		snprintf(list->text + list->length, room, "%s...", comma);
		list->length = sizeof(list->text);
		return;
	}
	list->length += snprintf(list->text + list->length, room, "%s%s", comma, name);
}

/* Fills @bytes from the member, as far as it goes. */
static size_t read_some(struct unpacker *u)
{
	size_t size = 0;
	la_ssize_t got = 1;

	while (size < sizeof(u->bytes) && got > 0 && !u->broke) {
		got = archive_read_data(u->archive, u->bytes + size, sizeof(u->bytes) - size);
		u->broke = got < 0;
		size += WL_MAX(got, 0);
	}
	u->unpacked += size;
	return size;
}

/* The first file is kept, until one that is wanted turns up. */
static int read_member(struct unpacker *u, const char *name, wl_wanted_fn wanted)
{
	size_t size = read_some(u);
	bool keep = !u->files.count;
	int ret = 0;

	add_name(&u->files, name);
	if (is_raw(u->archive) || holds_wanted(wanted, u->bytes, size)) {
		keep = !u->wanted.count;
		add_name(&u->wanted, name);
	}
	if (keep)
		ret = wl_input_spool(u->spool, u->error);
	for (; !ret && size; size = read_some(u)) {
		ret = wl_check_ratio(u->input->name, archive_filter_bytes(u->archive, -1),
				     u->unpacked, WL_MAX_RATIO, "bsdcat` or `bsdtar -xf", u->error);
		if (!ret && keep)
			ret = wl_spool_append(u->spool, u->bytes, size, u->error);
	}
	return ret;
}

/* macOS adds a "._NAME" for each file. */
static bool is_file(struct archive_entry *entry, const char *name)
{
	const char *slash = strrchr(name, '/');

	return archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
	       !wl_starts_with(slash ? slash + 1 : name, "._");
}

static int read_members(struct unpacker *u, struct archive_entry *entry, wl_wanted_fn wanted)
{
	int status = ARCHIVE_OK;

	for (size_t count = 0; status != ARCHIVE_EOF && !u->broke; count++) {
		const char *name = archive_entry_pathname(entry) ?: "?";
		int ret = 0;

		if (count == MAX_MEMBERS)
			return wl_fail(u->error, E2BIG,
				       "%s: more files than the limit of %d; unpack the trace and "
				       "give that",
				       u->input->name, MAX_MEMBERS);
		if (archive_entry_is_encrypted(entry))
			return wl_fail(u->error, ENOTSUP,
				       "%s: is encrypted; unpack the trace and give that",
				       u->input->name);
		if (is_file(entry, name))
			ret = read_member(u, name, wanted);
		if (ret || u->broke)
			return ret;
		status = archive_read_next_header(u->archive, &entry);
		u->broke = status < ARCHIVE_WARN || status == ARCHIVE_RETRY;
	}
	return 0;
}

static int report_break(const struct unpacker *u, struct wl_notes *damage)
{
	const char *why = archive_error_string(u->archive) ?: "it makes no sense";
	const char *name = u->input->name;

	if (!u->spool->size)
		return wl_fail(u->error, EBADMSG,
			       "%s: packed data is damaged or cut short (%s), before any content; "
			       "get another copy",
			       name, why);
	wl_note(damage,
		"%s: %s data is damaged or cut short (%s) by byte %" PRId64
		"; results cover the %" PRIu64 " bytes that came out",
		name,
		archive_filter_count(u->archive) > 1 ? archive_filter_name(u->archive, 0) :
						       "archive",
		why, (int64_t)archive_filter_bytes(u->archive, -1), u->spool->size);
	return 0;
}

static int judge(const struct unpacker *u, struct wl_notes *damage)
{
	if (u->wanted.count > 1)
		return wl_fail(
			u->error, EINVAL,
			"%s: holds %zu traces: %s; unpack it, and give one or those to merge",
			u->input->name, u->wanted.count, u->wanted.text);
	if (u->broke)
		return report_break(u, damage);
	if (!u->wanted.count && u->files.count != 1)
		return wl_fail(u->error, ENODATA, "%s: an archive without a trace; it holds %s",
			       u->input->name, u->files.count ? u->files.text : "no file");
	return 0;
}

static int unpack(struct unpacker *u, wl_wanted_fn wanted, struct wl_notes *damage)
{
	struct archive_entry *entry;
	int status, wrappers;

	if (lseek(u->input->fd, 0, SEEK_SET) ||
	    archive_read_open_fd(u->archive, u->input->fd, WL_PROBE_BYTES) < ARCHIVE_WARN)
		return report_break(u, damage);
	status = archive_read_next_header(u->archive, &entry);
	if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY)
		return report_break(u, damage);
	wrappers = count_wrappers(u->archive);
	/* To libarchive, whatever starts with zeros is an empty tar. */
	if (!wrappers || (status == ARCHIVE_EOF && archive_filter_count(u->archive) == 1 &&
			  archive_format(u->archive) != ARCHIVE_FORMAT_ZIP))
		return 0;
	return (status == ARCHIVE_EOF ? 0 : read_members(u, entry, wanted)) ?:
		       judge(u, damage)					    ?:
									      wrappers;
}

int wl_unpack(const struct wl_input *input, wl_wanted_fn wanted, struct wl_input *spool,
	      struct wl_notes *damage, struct wl_error *error)
{
	struct unpacker *u = malloc(sizeof(*u));
	int ret;

	if (!u)
		return wl_fail_memory(error);
	*u = (struct unpacker){ new_archive(), input, spool, error, .unpacked = 0 };
	ret = u->archive ? unpack(u, wanted, damage) : wl_fail_memory(error);
	archive_read_free(u->archive);
	free(u);
	return ret;
}
