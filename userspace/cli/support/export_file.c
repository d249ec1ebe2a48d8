// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/export_file.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/terminal.h"

#define DRAFT_NAME ".whylate-XXXXXX"

/* Beside the target, since a rename cannot cross file systems. */
static char draft[PATH_MAX + sizeof(DRAFT_NAME)];

static void remove_draft_and_die(int number)
{
	unlink(draft);
	signal(number, SIG_DFL);
	raise(number);
}

static void guard_draft(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (signal(numbers[i], remove_draft_and_die) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
	/* Let a size limit fail the write, so that it is reported. */
	signal(SIGXFSZ, SIG_IGN);
}

static bool names_file(const char *name, const struct stat *file)
{
	struct stat other;

	if (!name || (strcmp(name, "-") ? stat(name, &other) : fstat(STDIN_FILENO, &other)))
		return false;
	return other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_input(const struct input *input, const struct stat *file)
{
	for (size_t i = 0; i < input->files.words.count; i++)
		if (names_file(input->files.words.items[i], file))
			return true;
	return names_file(input->kallsyms, file);
}

static int cannot_write(const struct export_file *file, int code)
{
	return fail("cannot write %s: %s; choose another place with -o", file->name,
		    strerror(code));
}

/* @earlier is the file that will be replaced, or NULL. */
static int open_draft(struct export_file *file, const struct stat *earlier)
{
	mode_t mask = umask(0);
	const char *slash;
	int fd;

	umask(mask);
	if (strlen(file->name) >= sizeof(file->target))
		return cannot_write(file, ENAMETOOLONG);
	snprintf(file->target, sizeof(file->target), "%s", file->name);
	/* A symbolic link stays one, and a read-only file is as safe as from any other write. */
	if (earlier && (!realpath(file->name, file->target) || access(file->target, W_OK)))
		return cannot_write(file, errno);
	slash = strrchr(file->target, '/');
	snprintf(draft, sizeof(draft), "%.*s" DRAFT_NAME,
		 slash ? (int)(slash + 1 - file->target) : 0, file->target);
	guard_draft();
	fd = mkstemp(draft);
	if (fd < 0)
		return cannot_write(file, errno);
	/* Some file systems have no modes. */
	(void)fchmod(fd, earlier ? earlier->st_mode & 0777 : 0666 & ~mask);
	file->stream = fdopen(fd, "w");
	if (file->stream)
		return EXIT_DONE;
	close(fd);
	unlink(draft);
	return cannot_write(file, ENOMEM);
}

int export_file_open(struct export_file *file, const char *name, const struct input *input)
{
	bool standard = !strcmp(name, "-");
	struct stat earlier;
	bool exists = !(standard ? fstat(STDOUT_FILENO, &earlier) : stat(name, &earlier));

	*file = (struct export_file){ .name = standard ? "standard output" : name };
	if (exists && S_ISREG(earlier.st_mode) && is_input(input, &earlier))
		return fail("%s is also an input, and would be lost; name another file with -o",
			    file->name);
	if (standard && isatty(STDOUT_FILENO))
		return fail("standard output is a terminal; name a file with -o");
	if (!standard && (!exists || S_ISREG(earlier.st_mode)))
		return open_draft(file, exists ? &earlier : NULL);
	file->stream = standard ? fdopen(dup(STDOUT_FILENO), "w") : fopen(name, "we");
	return file->stream ? EXIT_DONE : cannot_write(file, errno);
}

int export_file_close(struct export_file *file, int status)
{
	bool replaces = file->target[0];
	int code = 0;

	if (fflush(file->stream) || ferror(file->stream) ||
	    (replaces && status != EXIT_FAILED && fsync(fileno(file->stream))))
		code = errno ? errno : EIO;
	if (fclose(file->stream) && !code)
		code = errno;
	if (replaces && status != EXIT_FAILED && !code && rename(draft, file->target))
		code = errno;
	if (replaces && (code || status == EXIT_FAILED))
		unlink(draft);
	return code && status != EXIT_FAILED ? cannot_write(file, code) : status;
}
