// SPDX-License-Identifier: LGPL-2.1-or-later
#include "proc/kallsyms.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "proc/system.h"

/* Modules lie in pages of their own, of at least this size. */
#define PAGE_BYTES 4096

/* Data, the padding before each function, and addresses that kptr_restrict hid are of no use. */
static bool is_function(const char *line)
{
	const char *type = strchr(line, ' ');

	return type && type[1] && strchr("tTwW", type[1]) && line + strspn(line, "0") != type &&
	       !wl_starts_with(type + 2, " __pfx_");
}

static void print_functions(FILE *out, const void *path)
{
	FILE *in = fopen(path, "re");
	char line[1024];

	if (!in)
		return;
	while (fgets(line, sizeof(line), in))
		if (is_function(line) && strchr(line, '\n'))
			fputs(line, out);
	fclose(in);
}

static struct wl_module *find_loaded(struct wl_kallsyms *kallsyms, const char *name)
{
	wl_vec_for_each(module, &kallsyms->modules)
		if (module->unloaded_ns == WL_UNKNOWN && !strcmp(module->name, name))
			return module;
	return NULL;
}

static struct wl_module *add_module(struct wl_kallsyms *kallsyms, const char *name, uint64_t ts_ns)
{
	struct wl_module *module = wl_vec_add(&kallsyms->modules);

	if (!module)
		return NULL;
	wl_copy_text(module->name, sizeof(module->name), name, SIZE_MAX);
	module->loaded_ns = ts_ns;
	module->unloaded_ns = WL_UNKNOWN;
	return module;
}

int wl_kallsyms_note(struct wl_kallsyms *kallsyms, const char *name, bool loaded, uint64_t ts_ns)
{
	struct wl_module *module = find_loaded(kallsyms, name);

	if (!loaded && !module)
		module = add_module(kallsyms, name, 0);
	/* The last reading may have come after this load, and before the news of it. */
	if (loaded && module && ts_ns < kallsyms->read_ns && !module->loaded_ns) {
		module->loaded_ns = ts_ns;
		return 0;
	}
	if (module)
		module->unloaded_ns = ts_ns;
	if (loaded)
		module = add_module(kallsyms, name, ts_ns);
	kallsyms->stale |= loaded;
	return module ? 0 : -ENOMEM;
}

/* The start of the line that holds @at. */
static char *line_start(const char *text, char *at)
{
	while (at > text && at[-1] != '\n')
		at--;
	return at;
}

/* Takes the run of lines at *@text that end in the same "\t[module]". */
static int take_module(struct wl_kallsyms *kallsyms, char **text)
{
	const char *tag = strchrnul(*text, '\t');
	size_t tag_length = strcspn(tag, "\n");
	uint64_t lowest = UINT64_MAX, highest = 0;
	struct wl_module *module;
	char *line = *text, name[64] = "";

	for (; *line && !strncmp(strchrnul(line, '\t'), tag, tag_length);
	     line = strchr(line, '\n') + 1) {
		uint64_t address = strtoull(line, NULL, 16);

		lowest = WL_MIN(lowest, address);
		highest = WL_MAX(highest, address);
	}
	sscanf(tag, " [%63[^]]", name);
	/* Generated code comes after all modules. */
	if (!name[0] || !strcmp(name, "bpf") || wl_starts_with(name, "__builtin__"))
		return 1;
	module = find_loaded(kallsyms, name) ?: add_module(kallsyms, name, 0);
	if (!module)
		return -ENOMEM;
	free(module->lines);
	module->lines = strndup(*text, line - *text);
	module->lowest = lowest;
	module->highest = highest;
	module->listed = true;
	*text = line;
	return module->lines ? 0 : -ENOMEM;
}

int wl_kallsyms_read(struct wl_kallsyms *kallsyms, uint64_t now_ns)
{
	char *text = wl_collect_text(print_functions, kallsyms->path ?: "/proc/kallsyms");
	char *end_of_core, *rest;
	int ret = 0;

	if (!text)
		return -ENOMEM;
	end_of_core = rest = line_start(text, strchrnul(text, '\t'));
	wl_vec_for_each(module, &kallsyms->modules)
		module->listed = false;
	while (!ret && *rest)
		ret = take_module(kallsyms, &rest);
	wl_vec_for_each(module, &kallsyms->modules)
		if (!module->listed && module->unloaded_ns == WL_UNKNOWN)
			module->unloaded_ns = now_ns;
	free(kallsyms->generated);
	free(kallsyms->core);
	kallsyms->generated = strdup(rest);
	*end_of_core = '\0';
	kallsyms->core = text;
	kallsyms->read_ns = now_ns;
	kallsyms->stale = false;
	return ret < 0 || !kallsyms->generated ? -ENOMEM : 0;
}

struct choice {
	const struct wl_kallsyms *kallsyms;
	uint64_t from_ns, to_ns;
	bool nameless_code; /* of some module */
};

static bool was_loaded(const struct choice *choice, const struct wl_module *module)
{
	return module->loaded_ns <= choice->to_ns && module->unloaded_ns >= choice->from_ns;
}

/* Whether @other may have had some of the addresses of @module, at another time. */
static bool is_rival(const struct wl_module *module, const struct wl_module *other)
{
	if (other->unloaded_ns > module->loaded_ns && module->unloaded_ns > other->loaded_ns)
		return false;
	if (!other->lines)
		return strcmp(module->name, other->name) != 0;
	return other->lowest <= module->highest && module->lowest <= other->highest &&
	       strcmp(module->lines, other->lines) != 0;
}

static bool is_named(const struct choice *choice, const struct wl_module *module)
{
	if (!module->lines)
		return false;
	wl_vec_for_each(other, &choice->kallsyms->modules)
		if (other != module && is_rival(module, other) && was_loaded(choice, other))
			return false;
	return true;
}

static bool has_generated(const struct choice *choice)
{
	return !choice->nameless_code && choice->kallsyms->read_ns >= choice->to_ns;
}

/* Without this mark, a module's last function would take in the nameless code that follows it. */
static uint64_t end_of(const struct choice *choice, const struct wl_module *module)
{
	uint64_t next_page = (module->highest | (PAGE_BYTES - 1)) + 1;

	/* That function may run into the next page, but another module may begin there. */
	return choice->nameless_code ? next_page : next_page + PAGE_BYTES - 1;
}

static bool is_inside_module(const struct choice *choice, uint64_t address)
{
	wl_vec_for_each(module, &choice->kallsyms->modules)
		if (module->lowest <= address && address <= end_of(choice, module) - 1 &&
		    was_loaded(choice, module) && is_named(choice, module))
			return true;
	return false;
}

static void print_names(FILE *out, const void *context)
{
	const struct choice *choice = context;

	fputs(choice->kallsyms->core ?: "", out);
	wl_vec_for_each(module, &choice->kallsyms->modules) {
		if (!was_loaded(choice, module) || !is_named(choice, module))
			continue;
		fputs(module->lines, out);
		if (!has_generated(choice) && !is_inside_module(choice, end_of(choice, module)))
			fprintf(out, "%" PRIx64 " d _end_of_module\t[%s]\n", end_of(choice, module),
				module->name);
	}
	if (has_generated(choice))
		fputs(choice->kallsyms->generated ?: "", out);
}

/* Returns a hash of the choice. */
static uint64_t choose(struct choice *choice, struct wl_notes *warnings)
{
	uint64_t key = choice->kallsyms->read_ns;

	wl_vec_for_each(module, &choice->kallsyms->modules) {
		if (!was_loaded(choice, module))
			continue;
		key = wl_hash_mix(key, (uintptr_t)module->lines + 1);
		if (is_named(choice, module))
			continue;
		choice->nameless_code = true;
		wl_note(warnings, "the functions of module %s have no names: %s", module->name,
			module->lines ? "another module may have had its addresses meanwhile" :
					"it was unloaded before they could be read");
	}
	return wl_hash_mix(key, has_generated(choice));
}

struct wl_symbol_text *wl_kallsyms_names(struct wl_kallsyms *kallsyms, uint64_t from_ns,
					 uint64_t to_ns, struct wl_notes *warnings)
{
	struct choice choice = { kallsyms, from_ns, to_ns, false };
	uint64_t key = choose(&choice, warnings);
	struct wl_symbol_text *names;

	if (!kallsyms->core || !kallsyms->core[0])
		wl_note(warnings,
			"/proc/kallsyms shows no addresses, so functions will have no names; "
			"run `sysctl kernel.kptr_restrict=1` and record again");
	if (kallsyms->latest && key == kallsyms->latest_key)
		return wl_symbol_text_share(kallsyms->latest);
	names = malloc(sizeof(*names));
	if (!names)
		return NULL;
	*names = (struct wl_symbol_text){ 1, wl_collect_text(print_names, &choice) };
	if (!names->text) {
		free(names);
		return NULL;
	}
	wl_symbol_text_release(kallsyms->latest);
	kallsyms->latest = wl_symbol_text_share(names);
	kallsyms->latest_key = key;
	return names;
}

struct wl_symbol_text *wl_symbol_text_share(struct wl_symbol_text *names)
{
	names->users++;
	return names;
}

void wl_symbol_text_release(struct wl_symbol_text *names)
{
	if (!names || --names->users)
		return;
	free(names->text);
	free(names);
}

void wl_kallsyms_forget(struct wl_kallsyms *kallsyms, uint64_t ts_ns)
{
	size_t kept = 0;

	wl_vec_for_each(module, &kallsyms->modules) {
		if (module->unloaded_ns < ts_ns)
			free(module->lines);
		else
			kallsyms->modules.items[kept++] = *module;
	}
	kallsyms->modules.count = kept;
}

void wl_kallsyms_free(struct wl_kallsyms *kallsyms)
{
	wl_vec_for_each(module, &kallsyms->modules)
		free(module->lines);
	wl_vec_free(&kallsyms->modules);
	wl_symbol_text_release(kallsyms->latest);
	free(kallsyms->core);
	free(kallsyms->generated);
	*kallsyms = (struct wl_kallsyms){ 0 };
}

uint64_t wl_kallsyms_address(const struct wl_kallsyms *kallsyms, const char *function)
{
	char ending[128], *at;

	snprintf(ending, sizeof(ending), " %s\n", function);
	at = kallsyms->core ? strstr(kallsyms->core, ending) : NULL;
	return at ? strtoull(line_start(kallsyms->core, at), NULL, 16) : 0;
}
