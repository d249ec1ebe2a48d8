// SPDX-License-Identifier: LGPL-2.1-or-later
#include "decode/fill.h"

#include "base/text.h"
#include "decode/fields.h"
#include "decode/task_state.h"
#include "decode/user_stack.h"

static const struct wl_type_field *field_named(const struct wl_type *type, const char *name)
{
	for (size_t i = 0; i < type->field_count; i++)
		if (!strcmp(type->fields[i].name, name))
			return &type->fields[i];
	return NULL;
}

/* Most fields are stored just as the model has them. */
static enum wl_copy copy_for(const struct wl_type_field *from, enum wl_value value, bool swap)
{
	if (!from || from->placement != WL_PLACED_FIXED)
		return WL_COPY_ANY;
	if (value == WL_VALUE_COMM && from->size == WL_KERNEL_COMM_SIZE)
		return WL_COPY_COMM;
	if (swap || from->meaning == WL_MEANS_TEXT || from->meaning == WL_MEANS_ARRAY)
		return WL_COPY_ANY;
	if (from->size == 4 && (value == WL_VALUE_INT || value == WL_VALUE_PRIO))
		return WL_COPY_INT;
	if (from->size == 4 && value == WL_VALUE_TID)
		return WL_COPY_TID;
	if (from->size == 4 && value == WL_VALUE_CPU)
		return WL_COPY_CPU;
	if (from->size == 8 && value == WL_VALUE_PREV_STATE)
		return WL_COPY_STATE;
	if (from->size == 8 && value >= WL_VALUE_NUMBER && value <= WL_VALUE_FUNCTION)
		return WL_COPY_WORD;
	return WL_COPY_ANY;
}

/* Whether a member that stays zeroed says "absent". */
static bool zero_is_absent(enum wl_value value)
{
	return value < WL_VALUE_INT || value > WL_VALUE_CPU;
}

static bool starts_task(const struct wl_fill_step *step)
{
	size_t task = step->member - offsetof(struct wl_event_task, comm);

	return step[0].copy == WL_COPY_COMM && step[1].copy == WL_COPY_TID &&
	       step[2].copy == WL_COPY_INT &&
	       step[1].offset == step->offset + WL_KERNEL_COMM_SIZE &&
	       step[2].offset == step[1].offset + 4 &&
	       step[1].member == task + offsetof(struct wl_event_task, tid) &&
	       step[2].member == task + offsetof(struct wl_event_task, prio);
}

static uint64_t number_of(const struct wl_record *record, const struct wl_type_field *from)
{
	if (!from || from->offset + from->size > record->size)
		return 0;
	return wl_field_number(record, from);
}

/* The array is declared with 8 entries, but is as long as the record. Old kernels end it by -1. */
static void fill_stack(const struct wl_record *record, const struct wl_fill_step *step,
		       struct wl_event *event)
{
	size_t width = record->decoder->layout.long_size, at = step->offset;
	uint64_t limit = number_of(record, step[1].from);
	uint64_t end_mark = width == 8 ? UINT64_MAX : UINT32_MAX;
	uint64_t *ips = record->decoder->stack;
	unsigned int depth = 0;

	if (!limit || limit > WL_MAX_STACK_DEPTH)
		limit = WL_MAX_STACK_DEPTH;
	for (; depth < limit && at + width <= record->size; at += width, depth++) {
		ips[depth] = wl_load(record->data + at, width, record->swap);
		if (!ips[depth] || ips[depth] == end_mark)
			break;
	}
	event->stack = (struct wl_stack){ ips, depth };
}

static void fill_user_stack(const struct wl_record *record, const struct wl_fill_step *step,
			    struct wl_event *event)
{
	struct wl_decoder *decoder = record->decoder;
	size_t length;
	const char *frames = wl_field_text(record, step->from, &length);

	wl_copy_text(decoder->user_text, sizeof(decoder->user_text), frames, length);
	event->user_stack.frames = decoder->user_frames;
	event->user_stack.depth =
		wl_user_stack_decode(decoder->user_text, decoder->user_frames, WL_MAX_STACK_DEPTH);
}

static void fill_text(const struct wl_record *record, const struct wl_fill_step *step,
		      struct wl_event *event)
{
	struct wl_decoder *decoder = record->decoder;
	const char *text;
	size_t length;

	if (step->from->meaning == WL_MEANS_STRING) {
		text = wl_map_get(&decoder->strings, number_of(record, step->from)) ?: "";
		length = strlen(text);
	} else {
		text = wl_field_text(record, step->from, &length);
	}
	wl_store_text(event, step->to, text, length, decoder->rooms[step - record->type->steps]);
}

static inline void store_state(char letter, struct wl_event *event)
{
	event->sched_switch.preempted = letter == '+';
	event->sched_switch.prev_state = (char)(letter == '+' ? 'R' : letter);
}

static inline char known_state(const struct wl_task_states *states, uint64_t bits)
{
	return (char)(bits < sizeof(states->common) ? states->common[bits] : 0);
}

static void fill_state(const struct wl_record *record, uint64_t bits, struct wl_event *event)
{
	struct wl_task_states *states = &record->decoder->states;
	char letter = known_state(states, bits);
	bool preempted;

	if (!letter) {
		letter = wl_task_state(states, bits, &preempted);
		if (preempted)
			letter = '+';
		if (bits < sizeof(states->common))
			states->common[bits] = letter;
	}
	store_state(letter, event);
}

static inline int load_cpu(const uint8_t *from)
{
	uint32_t cpu = wl_load(from, 4, false);

	return cpu < WL_MAX_CPUS ? (int)cpu : -1;
}

static inline void copy_task(struct wl_event_task *task, const uint8_t *from)
{
	int tid = (int)wl_load(from + WL_KERNEL_COMM_SIZE, 4, false);

	memcpy(task->comm, from, WL_KERNEL_COMM_SIZE);
	task->tid = WL_MAX(tid, WL_NO_TID);
	task->prio = (int)wl_load(from + WL_KERNEL_COMM_SIZE + 4, 4, false);
}

static __attribute__((noinline)) void fill_any(const struct wl_record *record,
					       const struct wl_fill_step *step,
					       struct wl_event *event)
{
	enum wl_value value = step->to->value;
	uint64_t start;

	if (!step->from) {
		wl_store_absent(event, step->to);
	} else if (wl_value_is_text(value)) {
		fill_text(record, step, event);
	} else if (value == WL_VALUE_STACK) {
		fill_stack(record, step, event);
	} else if (value == WL_VALUE_USER_STACK) {
		fill_user_stack(record, step, event);
	} else if (value == WL_VALUE_PREV_STATE) {
		fill_state(record, number_of(record, step->from), event);
	} else if (value == WL_VALUE_FUNCTION_OFFSET) {
		start = wl_symbols_text_start(record->decoder->trace->symbols);
		wl_store_number(event, step->to, start ? start + number_of(record, step->from) : 0);
	} else {
		wl_store_number(event, step->to, number_of(record, step->from));
	}
}

static void fill_steps(const struct wl_record *record, struct wl_event *event)
{
	const uint8_t *data = record->data;

	for (const struct wl_fill_step *step = record->type->steps;; step++) {
		void *member = (char *)event + step->member;
		const uint8_t *from = data + step->offset;
		uint32_t word;

		switch (step->copy) {
		case WL_COPY_END:
			return;
		case WL_COPY_INT:
			memcpy(member, from, sizeof(int));
			break;
		case WL_COPY_TID:
			word = wl_load(from, 4, false);
			*(int *)member = WL_MAX((int)word, WL_NO_TID);
			break;
		case WL_COPY_CPU:
			*(int *)member = load_cpu(from);
			break;
		case WL_COPY_WORD:
			memcpy(member, from, sizeof(uint64_t));
			break;
		case WL_COPY_COMM:
			memcpy(member, from, WL_KERNEL_COMM_SIZE);
			break;
		case WL_COPY_TASK:
			copy_task(container_of(member, struct wl_event_task, comm), from);
			step += 2;
			break;
		case WL_COPY_STATE:
			fill_state(record, wl_load(from, 8, false), event);
			break;
		case WL_COPY_ANY:
			fill_any(record, step, event);
			break;
		default:
			__builtin_unreachable();
		}
	}
}

static __attribute__((noinline)) int fill_row(const struct wl_record *record,
					      struct wl_event *event)
{
	const struct wl_type *type = record->type;

	wl_event_begin(event, type->row);
	if (likely(record->size >= type->copied_size))
		fill_steps(record, event);
	else
		for (const struct wl_fill_step *step = type->steps; step->to; step++)
			fill_any(record, step, event);
	wl_event_finish(event, type->row);
	return 0;
}

/* Switches and wake-ups are nearly all that a watch decodes, so their steps are written out. */
static int fill_switch(const struct wl_record *record, struct wl_event *event)
{
	const struct wl_type *type = record->type;
	const uint8_t *data = record->data;
	char letter;

	if (unlikely(record->size < type->copied_size))
		return fill_row(record, event);
	letter = known_state(&record->decoder->states,
			     wl_load(data + type->steps[3].offset, 8, false));
	if (unlikely(!letter))
		return fill_row(record, event);
	wl_event_begin(event, type->row);
	copy_task(&event->sched_switch.prev, data + type->steps[0].offset);
	store_state(letter, event);
	copy_task(&event->sched_switch.next, data + type->steps[4].offset);
	return 0;
}

static int fill_wakeup(const struct wl_record *record, struct wl_event *event)
{
	const struct wl_type *type = record->type;
	const uint8_t *data = record->data;

	if (unlikely(record->size < type->copied_size))
		return fill_row(record, event);
	wl_event_begin(event, type->row);
	copy_task(&event->wakeup.task, data + type->steps[0].offset);
	event->wakeup.target_cpu = load_cpu(data + type->steps[3].offset);
	return 0;
}

#define COPIES(step, how, place) \
	((step).copy == WL_COPY_##how && (step).member == offsetof(struct wl_event, place))

static wl_fill_fn fill_for(const struct wl_type *type)
{
	const struct wl_fill_step *steps = type->steps;

	if (type->row->finish)
		return fill_row;
	if (COPIES(steps[0], TASK, sched_switch.prev.comm) && steps[3].copy == WL_COPY_STATE &&
	    COPIES(steps[4], TASK, sched_switch.next.comm) && steps[7].copy == WL_COPY_END)
		return fill_switch;
	if (COPIES(steps[0], TASK, wakeup.task.comm) && COPIES(steps[3], CPU, wakeup.target_cpu) &&
	    steps[4].copy == WL_COPY_END)
		return fill_wakeup;
	return fill_row;
}

bool wl_type_bind(struct wl_type *type, bool swap)
{
	struct wl_fill_step *step = type->steps;

	wl_for_each_row_field(field, type->row) {
		const struct wl_type_field *from = field_named(type, field->name);

		if (!from && field->needed)
			return false;
		if (!from && zero_is_absent(field->value))
			continue;
		*step = (struct wl_fill_step){ .copy = copy_for(from, field->value, swap),
					       .member = field->member,
					       .offset = from ? from->offset : 0,
					       .from = from,
					       .to = field };
		if (from && step->copy != WL_COPY_ANY)
			type->copied_size = WL_MAX(type->copied_size, from->offset + from->size);
		step++;
	}
	*step = (struct wl_fill_step){ .copy = WL_COPY_END };
	for (struct wl_fill_step *each = type->steps; each + 2 < step; each++)
		if (starts_task(each))
			each->copy = WL_COPY_TASK;
	type->fill = fill_for(type);
	return true;
}
