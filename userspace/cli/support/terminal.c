// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/terminal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "support/command.h"

#define MESSAGE_SIZE 2048

bool takes_escapes(int fd)
{
	const char *term = getenv("TERM");

	return isatty(fd) && !(term && !strcmp(term, "dumb"));
}

void status_line(const char *text)
{
	static bool shown;

	if ((!text && !shown) || !takes_escapes(STDERR_FILENO))
		return;
	fprintf(stderr, "\r%s\033[K", text ? text : "");
	shown = text;
}

static WL_PRINTF(1, 0) void say_list(const char *format, va_list arguments)
{
	char text[MESSAGE_SIZE], escaped[WL_ESCAPED_SIZE(MESSAGE_SIZE)];

	vsnprintf(text, sizeof(text), format, arguments);
	wl_escape_terminal(escaped, text, strlen(text));
	status_line(NULL);
	fprintf(stderr, "whylate: %s\n", escaped);
}

void say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say_list(format, arguments);
	va_end(arguments);
}

int fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say_list(format, arguments);
	va_end(arguments);
	return EXIT_FAILED;
}

const char *style(enum style which)
{
	static const char *const sequences[] = {
		[STYLE_PLAIN] = "\033[0m",    [STYLE_BOLD] = "\033[1m",	 [STYLE_DIM] = "\033[2m",
		[STYLE_ALERT] = "\033[1;31m", [STYLE_NAME] = "\033[36m",
	};
	static int coloured = -1;

	if (coloured < 0) {
		const char *no_color = getenv("NO_COLOR");

		coloured = takes_escapes(STDOUT_FILENO) && !(no_color && no_color[0]);
	}
	return coloured ? sequences[which] : "";
}

struct shown show_text(const char *text)
{
	char escaped[WL_ESCAPED_SIZE(sizeof(struct shown))];
	struct shown shown;
	size_t length = strnlen(text, sizeof(shown.text));

	/* Cut the input, not the output, so that no sequence is left half written. */
	while (wl_escape_terminal(escaped, text, length) >= sizeof(shown.text))
		length--;
	wl_copy_text(shown.text, sizeof(shown.text), escaped, sizeof(escaped));
	return shown;
}

struct shown show_duration(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	struct shown shown;
	size_t unit = 0;
	int decimals;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	snprintf(shown.text, sizeof(shown.text), "%.*f %s", decimals, value, units[unit]);
	return shown;
}

struct shown show_seconds(uint64_t ns)
{
	struct shown shown;

	snprintf(shown.text, sizeof(shown.text), "%" PRIu64 ".%06" PRIu64, ns / NS_PER_S,
		 ns % NS_PER_S / NS_PER_US);
	return shown;
}

struct shown show_task(const struct wl_task_id *task)
{
	struct shown shown = show_text(task->comm ? task->comm : "<...>");
	size_t at = strlen(shown.text);

	if (task->ns_tid)
		snprintf(shown.text + at, sizeof(shown.text) - at, "[%d/%d]", task->tid,
			 task->ns_tid);
	else
		snprintf(shown.text + at, sizeof(shown.text) - at, "[%d]", task->tid);
	return shown;
}

struct shown show_shell_word(const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
	struct shown safe = show_text(word), quoted = { "'" };
	char *at = quoted.text + 1;

	if (word[0] && !word[strspn(word, plain)])
		return safe;
	for (const char *in = safe.text; *in && at < quoted.text + sizeof(quoted.text) - 6; in++)
		at = *in == '\'' ? stpcpy(at, "'\\''") : mempcpy(at, in, 1);
	*at = '\'';
	return quoted;
}

void say_new_warnings(const struct wl_notes *warnings, size_t *said)
{
	for (; *said < warnings->count; ++*said)
		say("warning: %s", warnings->texts[*said]);
}
