// SPDX-License-Identifier: LGPL-2.1-or-later
#include "unwind/unwinder.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>

#include "unwind/names.h"

#define MAX_SITES 128
#define MAX_FRAMES 256

/* One instruction of one file, with all that has been looked up about it. */
struct site {
	struct wl_object *object;
	uint64_t offset;
	Dwarf_Frame *rules;
	struct wl_user_stack names;
};

struct wl_user_path {
	uint32_t depth;
	uint32_t truncated;
	struct site *sites[MAX_SITES]; /* innermost first; only @depth of them are kept */
};

/* Returns 1 if it added the site at @address to @path, 0 if it could not, or -ENOMEM. */
static int add_site(struct wl_unwinder *unwinder, int pid, uint64_t address,
		    struct wl_user_path *path)
{
	const struct wl_mapping *mapping = wl_spaces_find(&unwinder->spaces, pid, address);
	struct wl_object *object;
	struct site *site;
	uint64_t offset;

	if (!mapping || path->depth == MAX_SITES)
		return 0;
	object = mapping->object;
	/* "//anon" is the kernel's name for code that was made at run time. */
	if (!object->elf && !unwinder->missing_file && object->path[0] == '/' &&
	    object->path[1] != '/')
		unwinder->missing_file = object->path;
	offset = address - mapping->start + mapping->offset;
	site = wl_map_get(&object->sites, offset);
	if (!site) {
		site = wl_arena_zalloc(&unwinder->pool.arena, sizeof(*site));
		if (!site || wl_map_put(&object->sites, offset, site))
			return -ENOMEM;
		site->object = object;
		site->offset = offset;
	}
	path->sites[path->depth++] = site;
	return 1;
}

static int keep_path(struct wl_unwinder *unwinder, const struct wl_user_path *found,
		     const struct wl_user_path **path)
{
	if (!found->depth)
		return 0;
	*path = wl_intern(&unwinder->pool, found,
			  offsetof(struct wl_user_path, sites) + found->depth * sizeof(void *));
	return *path ? 0 : -ENOMEM;
}

static uint64_t word_at(const void *words, size_t index)
{
	uint64_t word;

	memcpy(&word, (const char *)words + index * sizeof(word), sizeof(word));
	return word;
}

static bool dumped_register(const struct wl_user_dump *dump, unsigned int number, uint64_t *value)
{
	uint64_t bit = UINT64_C(1) << number;

	if (dump->mask & bit)
		*value = word_at(dump->registers, __builtin_popcountll(dump->mask & (bit - 1)));
	return dump->mask & bit;
}

static bool read_dump(struct wl_frame_state *state, const struct wl_user_dump *dump)
{
	const struct wl_arch *arch = state->arch;

	if (dump->abi != PERF_SAMPLE_REGS_ABI_64)
		return false;
	for (unsigned int i = 0; i < arch->registers; i++)
		if (dumped_register(dump, arch->perf_numbers ? arch->perf_numbers[i] : i,
				    &state->registers[i]))
			state->known |= UINT32_C(1) << i;
	state->stack_address = state->registers[arch->sp];
	state->stack = dump->stack;
	state->stack_size = dump->stack_size;
	return state->known >> arch->sp & 1 && dumped_register(dump, arch->perf_ip, &state->pc);
}

int wl_unwind_dump(struct wl_unwinder *unwinder, int pid, const struct wl_user_dump *dump,
		   const struct wl_user_path **path)
{
	struct wl_frame_state state = { .arch = unwinder->arch, .pc_is_exact = true };
	enum wl_unwound step = WL_STEP_CALLER;
	struct wl_user_path found;

	*path = NULL;
	if (!state.arch || !read_dump(&state, dump))
		return 0;
	found.depth = 0;
	while (step == WL_STEP_CALLER) {
		int added = add_site(unwinder, pid, state.pc - !state.pc_is_exact, &found);
		struct site *site;

		if (added < 0)
			return added;
		if (!added)
			break;
		site = found.sites[found.depth - 1];
		if (!site->rules)
			site->rules = wl_object_frame(site->object, site->offset);
		step = site->rules ? wl_step_out(&state, site->rules) : WL_STEP_STUCK;
	}
	found.truncated = step != WL_STEP_OUTERMOST;
	return keep_path(unwinder, &found, path);
}

int wl_unwind_chain(struct wl_unwinder *unwinder, int pid, const void *ips, size_t count,
		    const struct wl_user_path **path)
{
	struct wl_user_path found;
	int added = 1;

	*path = NULL;
	found.depth = 0;
	found.truncated = false;
	/* Without frame pointers a chain soon leaves the code, and the rest of it is noise. */
	for (size_t i = 0; i < count && added > 0; i++)
		added = add_site(unwinder, pid, word_at(ips, i) - (i > 0), &found);
	return added < 0 ? added : keep_path(unwinder, &found, path);
}

static int keep_frames(struct wl_unwinder *unwinder, const struct wl_user_frame *frames,
		       unsigned int depth, struct wl_user_stack *stack)
{
	stack->frames = wl_arena_copy(&unwinder->pool.arena, frames, depth * sizeof(*frames));
	stack->depth = stack->frames ? depth : 0;
	return stack->frames ? 0 : -ENOMEM;
}

static int name_site(struct wl_unwinder *unwinder, struct site *site)
{
	struct wl_user_frame frames[WL_MAX_INLINED + 1];
	int depth = wl_object_name(site->object, site->offset, &unwinder->pool, frames);

	return depth < 0 ? depth : keep_frames(unwinder, frames, depth, &site->names);
}

static int name_path(struct wl_unwinder *unwinder, const struct wl_user_path *path,
		     struct wl_user_stack *stack)
{
	struct wl_user_frame frames[MAX_FRAMES + WL_MAX_INLINED + 2];
	unsigned int depth = 0, i;

	for (i = 0; i < path->depth && depth < MAX_FRAMES; i++) {
		struct site *site = path->sites[i];

		if (!site->names.depth && name_site(unwinder, site))
			return -ENOMEM;
		memcpy(frames + depth, site->names.frames, site->names.depth * sizeof(*frames));
		depth += site->names.depth;
	}
	if (path->truncated || i < path->depth)
		frames[depth++] = (struct wl_user_frame){ .function = WL_TRUNCATED_FRAME };
	return keep_frames(unwinder, frames, depth, stack);
}

int wl_unwinder_name(struct wl_unwinder *unwinder, const struct wl_user_path *path,
		     struct wl_user_stack *stack)
{
	struct wl_user_stack *named = wl_map_get(&unwinder->named_paths, (uintptr_t)path);

	if (!named) {
		named = wl_arena_zalloc(&unwinder->pool.arena, sizeof(*named));
		if (!named || (path && name_path(unwinder, path, named)) ||
		    wl_map_put(&unwinder->named_paths, (uintptr_t)path, named))
			return -ENOMEM;
	}
	*stack = *named;
	return 0;
}

void wl_unwinder_free(struct wl_unwinder *unwinder)
{
	wl_map_for_each(slot, &unwinder->spaces.objects) {
		struct wl_object *object = slot->value;

		wl_map_for_each(site, &object->sites)
			free(((struct site *)site->value)->rules);
		wl_map_free(&object->sites);
		wl_names_free(object->names);
	}
	wl_spaces_free(&unwinder->spaces);
	wl_map_free(&unwinder->named_paths);
	wl_pool_free(&unwinder->pool);
}
