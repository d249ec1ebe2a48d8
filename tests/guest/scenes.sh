# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Plays real scenes in a guest, with the recorder running, and judges the explanations on the host.

# shellcheck source=../harness/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../harness/tap.sh"

# report_verdicts NAME LINES: each line is whether an assertion holds, what it says and a detail.
report_verdicts() {
	local verdict what detail

	while IFS=$'\t' read -r verdict what detail; do
		if [[ $verdict == true ]]; then pass "$1: $what"; else fail "$1: $what" "$detail"; fi
	done <<<"$2"
}

# judge_scene KERNEL SCENE[+MODE]: with no option, since a recording knows what it was made for.
judge_scene() {
	local verdicts

	run "$WHYLATE" explain --json --top 40 "$SCRATCH/$2.dat"
	if ((status != 0)) || ! verdicts=$(jq -r --arg name "$2" --slurpfile measured \
		"$SCRATCH/$2.json" -f "$TOP/tests/guest/scenes.jq" "$STDOUT"); then
		fail "$1, $2: is explained" "status $status: $stderr"
		return
	fi
	report_verdicts "$1, $2" "$verdicts"
	[[ $2 == healthy* ]] || return 0
	run "$WHYLATE" explain "$SCRATCH/$2.dat"
	like "$1, $2: the report says so" "$stdout" '[Nn]othing notable'
}

# play_and_judge 'KERNEL [GUEST OPTION]...' SCENE[+MODE]...
play_and_judge() {
	local options name

	read -ra options <<<"$1"
	# shellcheck disable=SC2016 # for the guest's shell
	in_guest "$1: plays the scenes" --icount --timeout 900 --kernel "${options[@]}" - "${@:2}" \
		<<<'. "$TOP/tests/guest/scene-guest.sh" && for name; do play "$name" || exit; done; list_evidence'
	for name in "${@:2}"; do
		judge_scene "${options[0]}" "$name"
	done
}

# judge_evidence KERNEL [NAME THAT IT IS TOO OLD OR TOO NEW FOR]...: after play_and_judge. The
# functions and events that reasons rest on, less those of modules and of other architectures.
judge_evidence() {
	local functions=(console_unlock nbcon_emit_next_record nbcon_kthread_func
		multi_cpu_stop flush_tlb_func do_flush_tlb_all do_kernel_range_flush do_sync_core
		sched_ttwu_pending nohz_csd_func process_one_work net_rx_action net_tx_action
		asm_exc_page_fault handle_mm_fault try_to_free_pages try_to_free_mem_cgroup_pages
		try_to_compact_pages rwsem_down_read_slowpath rwsem_down_write_slowpath __mutex_lock
		vm_mmap_pgoff __vm_munmap do_mprotect_pkey lock_mm_and_find_vma __access_remote_vm
		bit_wait_io __wait_on_buffer folio_wait_writeback submit_bio_wait blk_mq_get_tag
		balance_dirty_pages dl_task_timer sched_cfs_period_timer tg_throttle_down)
	local events=(csd:csd_{queue_cpu,function_entry} irq:softirq_raise printk:console
		workqueue:workqueue_{queue_work,execute_start,execute_end} exceptions:page_fault_user
		vmscan:mm_vmscan_{direct,memcg}_reclaim_{begin,end} compaction:mm_compaction_{begin,end}
		mmap_lock:mmap_lock_{start_locking,acquire_returned} lock:contention_{begin,end}
		block:block_rq_complete timer:hrtimer_start power:cpu_idle)

	is "$1 has the functions and events that reasons rest on" "$(comm -23 \
		<(printf '%s\n' "${functions[@]}" "${events[@]}" | sort) \
		<({ sed 's/[.\t].*//' "$SCRATCH/evidence" && printf '%s\n' "${@:2}"; } | sort -u))" ''
}
