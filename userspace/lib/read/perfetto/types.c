// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfetto/types.h"

#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "kernel/systems.h"

/*
 * The messages that bear on latency, by their number in FtraceEvent. Their fields are numbered
 * from 1 in this order; '+' marks an unsigned one and '&' a symbol. What an event means is in
 * kernel/events.c, as for every reader.
 */
static const struct message {
	uint32_t id;
	const char *name, *fields;
} messages[] = {
	{ 3, "ftrace:print", "&ip buf" },
	{ 4, "sched:sched_switch",
	  "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio" },
	{ 11, "power:cpu_frequency", "state cpu_id" },
	{ 12, "power:cpu_frequency_limits", "min_freq max_freq cpu_id" },
	{ 13, "power:cpu_idle", "state cpu_id" },
	{ 14, "power:clock_enable", "name +state +cpu_id" },
	{ 15, "power:clock_disable", "name +state +cpu_id" },
	{ 16, "power:clock_set_rate", "name +state +cpu_id" },
	{ 17, "sched:sched_wakeup", "comm pid prio success target_cpu" },
	{ 18, "sched:sched_blocked_reason", "pid &caller io_wait" },
	{ 19, "sched:sched_cpu_hotplug", "affected_cpu error status" },
	{ 20, "sched:sched_waking", "comm pid prio success target_cpu" },
	{ 21, "ipi:ipi_entry", "reason" },
	{ 22, "ipi:ipi_exit", "reason" },
	{ 23, "ipi:ipi_raise", "target_cpus reason" },
	{ 24, "irq:softirq_entry", "vec" },
	{ 25, "irq:softirq_exit", "vec" },
	{ 26, "irq:softirq_raise", "vec" },
	{ 36, "irq:irq_handler_entry", "irq name handler" },
	{ 37, "irq:irq_handler_exit", "irq ret" },
	{ 45, "block:block_rq_issue", "+dev +sector nr_sector bytes rwbs comm cmd" },
	{ 46, "vmscan:mm_vmscan_direct_reclaim_begin", "order may_writepage gfp_flags" },
	{ 47, "vmscan:mm_vmscan_direct_reclaim_end", "+nr_reclaimed" },
	{ 48, "vmscan:mm_vmscan_kswapd_wake", "nid order zid" },
	{ 49, "vmscan:mm_vmscan_kswapd_sleep", "nid" },
	{ 50, "binder:binder_transaction",
	  "debug_id target_node to_proc to_thread reply code flags" },
	{ 51, "binder:binder_transaction_received", "debug_id" },
	{ 56, "workqueue:workqueue_activate_work", "+work" },
	{ 57, "workqueue:workqueue_execute_end", "+work &function" },
	{ 58, "workqueue:workqueue_execute_start", "+work &function" },
	{ 59, "workqueue:workqueue_queue_work", "+work &function +workqueue req_cpu cpu" },
	{ 67, "cgroup:cgroup_attach_task", "dst_root dst_id pid comm cname dst_level dst_path" },
	{ 99, "compaction:mm_compaction_begin",
	  "+zone_start +migrate_pfn +free_pfn +zone_end sync" },
	{ 103, "compaction:mm_compaction_end",
	  "+zone_start +migrate_pfn +free_pfn +zone_end sync status" },
	{ 113, "power:suspend_resume", "action val start" },
	{ 114, "sched:sched_wakeup_new", "comm pid prio success target_cpu" },
	{ 125, "block:block_rq_complete", "+dev +sector nr_sector errors rwbs cmd error" },
	{ 126, "block:block_rq_insert", "+dev +sector nr_sector bytes rwbs comm cmd" },
	{ 235, "task:task_newtask", "pid comm +clone_flags oom_score_adj" },
	{ 236, "task:task_rename", "pid oldcomm newcomm oom_score_adj" },
	{ 237, "sched:sched_process_exec", "filename pid old_pid" },
	{ 238, "sched:sched_process_exit", "comm pid tgid prio" },
	{ 239, "sched:sched_process_fork", "parent_comm parent_pid child_comm child_pid" },
	{ 240, "sched:sched_process_free", "comm pid prio" },
	{ 241, "sched:sched_process_hang", "comm pid" },
	{ 242, "sched:sched_process_wait", "comm pid prio" },
	{ 313, "kmem:rss_stat", "member size curr mm_id" },
	{ 324, "signal:signal_deliver", "code +sa_flags sig" },
	{ 325, "signal:signal_generate", "code comm group pid result sig" },
	{ 326, "oom:oom_score_adj_update", "comm oom_score_adj pid" },
	{ 329, "raw_syscalls:sys_enter", "id +args" },
	{ 330, "raw_syscalls:sys_exit", "id ret" },
	{ 353, "sched:sched_pi_setprio", "comm newprio oldprio pid" },
	{ 408, "printk:console", "msg" },
	{ 437, "ftrace:funcgraph_entry", "depth &func" },
	{ 438, "ftrace:funcgraph_exit", "+calltime depth &func +overrun +rettime" },
	{ 491, "sched:sched_migrate_task", "comm pid prio orig_cpu dest_cpu running load" },
	{ 551, "timer:hrtimer_start", "+hrtimer &function expires softexpires mode" },
	{ 552, "timer:hrtimer_cancel", "+hrtimer" },
	{ 553, "timer:hrtimer_expire_entry", "+hrtimer now &function" },
	{ 554, "timer:hrtimer_expire_exit", "+hrtimer" },
	{ 555, "timer:timer_start",
	  "+timer &function +expires +now deferrable flags +bucket_expiry" },
	{ 556, "timer:timer_cancel", "+timer" },
	{ 557, "timer:timer_expire_entry", "+timer +now &function +baseclk" },
	{ 558, "timer:timer_expire_exit", "+timer" },
	{ 559, "irq_vectors:local_timer_entry", "vector" },
	{ 560, "irq_vectors:local_timer_exit", "vector" },
};

/* GenericEventDescriptor, and protobuf's own DescriptorProto inside it. */
enum {
	DESCRIBED_ID = 1,
	DESCRIBED_MESSAGE = 2,
	MESSAGE_NAME = 1,
	MESSAGE_FIELD = 2,
	FIELD_NAME = 1,
	FIELD_NUMBER = 3,
	FIELD_TYPE = 5,
	TYPE_UINT64 = 4,
};

#define MAX_NAME_BYTES 128

const struct wl_row_field *pf_row_field(const struct wl_event_row *row, struct pb name)
{
	if (!row || !pb_size(name))
		return NULL;
	wl_for_each_row_field(field, row)
		if (strlen(field->name) == pb_size(name) &&
		    !memcmp(field->name, name.at, pb_size(name)))
			return field;
	return NULL;
}

static struct pf_type *new_type(struct pf_types *types, const char *name, size_t field_count)
{
	struct pf_type *type = wl_arena_zalloc(
		&types->arena, sizeof(*type) + field_count * sizeof(type->fields[0]));

	if (!type)
		return NULL;
	type->name = wl_intern_string(&types->trace->strings, name);
	type->row = wl_event_row(name);
	type->kind = type->row ? type->row->kind : WL_OTHER;
	type->field_count = field_count;
	return type->name ? type : NULL;
}

static struct pf_type *new_type_without_system(struct pf_types *types, struct pb name,
					       size_t field_count)
{
	char bare[MAX_NAME_BYTES], full[2 * MAX_NAME_BYTES];

	wl_copy_text(bare, sizeof(bare), (const char *)name.at, pb_size(name));
	wl_add_system(full, sizeof(full), bare);
	return new_type(types, full, field_count);
}

static bool name_field(struct pf_types *types, struct pf_type *type, size_t number, struct pb name,
		       enum pf_meaning meaning)
{
	struct pf_field *field = &type->fields[number];

	field->name =
		wl_intern(&types->trace->strings, name.at, WL_MIN(pb_size(name), MAX_NAME_BYTES));
	field->meaning = meaning;
	field->to = pf_row_field(type->row, name);
	return field->name;
}

static struct pf_type *known_type(struct pf_types *types, const struct message *message)
{
	struct pf_type *type = new_type(types, message->name, PF_MAX_FIELDS);
	const char *at = message->fields;

	for (size_t number = 1; type && *at; number++) {
		enum pf_meaning meaning = *at == '&' ? PF_SYMBOL :
					  *at == '+' ? PF_UNSIGNED :
						       PF_SIGNED;
		size_t length;

		at += meaning != PF_SIGNED;
		length = strcspn(at, " ");
		if (!name_field(types, type, number, pb_over(at, length), meaning))
			return NULL;
		at += length + !!at[length];
	}
	return type;
}

static bool is_full(const struct pf_types *types)
{
	return types->by_id.count + types->by_name.count >= PF_MAX_TYPES;
}

const struct pf_type *pf_type(struct pf_types *types, uint32_t id)
{
	struct pf_type *type = wl_map_get(&types->by_id, id);
	const struct message *message = messages;
	char name[32];

	if (likely(type))
		return type;
	while (message < messages + ARRAY_SIZE(messages) && message->id != id)
		message++;
	if (message < messages + ARRAY_SIZE(messages)) {
		type = known_type(types, message);
	} else {
		if (is_full(types))
			id = 0;
		snprintf(name, sizeof(name), "unknown:perfetto_%u", id);
		type = wl_map_get(&types->by_id, id) ?: new_type(types, name, 0);
	}
	return type && !wl_map_put(&types->by_id, id, type) ? type : NULL;
}

const struct pf_type *pf_generic_type(struct pf_types *types, struct pb name)
{
	uint64_t key = wl_hash_bytes(name.at, pb_size(name));
	struct pf_type *type = wl_map_get(&types->by_name, key);

	if (type)
		return type;
	if (is_full(types))
		return pf_type(types, 0);
	type = new_type_without_system(types, name, 0);
	return type && !wl_map_put(&types->by_name, key, type) ? type : NULL;
}

int pf_describe_type(struct pf_types *types, struct pb descriptor)
{
	uint32_t id = (uint32_t)pb_find(descriptor, DESCRIBED_ID).number;
	struct pb message = pb_find(descriptor, DESCRIBED_MESSAGE).bytes, rest = message;
	struct pf_type *type;
	struct pb_field field;
	size_t count = 1;

	if (wl_map_get(&types->by_id, id) || is_full(types))
		return 0;
	while (count < PF_MAX_FIELDS && pb_next(&rest, &field))
		count += field.id == MESSAGE_FIELD;
	type = new_type_without_system(types, pb_find(message, MESSAGE_NAME).bytes, count);
	while (type && pb_next(&message, &field)) {
		uint64_t number = pb_find(field.bytes, FIELD_NUMBER).number;
		bool is_unsigned = pb_find(field.bytes, FIELD_TYPE).number == TYPE_UINT64;

		if (field.id == MESSAGE_FIELD && number < count &&
		    !name_field(types, type, number, pb_find(field.bytes, FIELD_NAME).bytes,
				is_unsigned ? PF_UNSIGNED : PF_SIGNED))
			return -ENOMEM;
	}
	return type ? wl_map_put(&types->by_id, id, type) : -ENOMEM;
}

void pf_types_free(struct pf_types *types)
{
	wl_map_free(&types->by_id);
	wl_map_free(&types->by_name);
	wl_arena_free(&types->arena);
}
