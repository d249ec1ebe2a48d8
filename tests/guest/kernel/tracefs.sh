#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The guest's side of kernel-tracefs.test.
# shellcheck source=tests/harness/tap.sh
. "$TOP/tests/harness/tap.sh"
# shellcheck source=tests/guest/kernel/common.sh
. "$TOP/tests/guest/kernel/common.sh"

patched() {
	cut -d' ' -f1 "$TRACING/enabled_functions" | sort | xargs
}

# recorded REGEX: how many lines match since the last look.
recorded() {
	grep -cE "$1" "$TRACING/trace"
	: >"$TRACING/trace"
}

# start_kernel() ends with this call, so the return address may lie in the function after it.
at_boot() {
	like "the event and its triggers work from the kernel's command line" \
		"$(tail -n 3 "$TRACING/trace")" '<-start_kernel.*function_call: rest_init <-[a-z_]+$'
	echo 0 >"$EVENT/enable"
	is "once it is disabled, only the trigger's function stays patched" "$(patched)" rest_init
	echo '!traceoff' >"$EVENT/trigger"
	is "without users nothing is patched" "$(patched)" ""
	: >"$TRACING/trace"
	echo 1 >"$TRACING/tracing_on"
}

contexts() {
	echo 'ip.function == calls_empty' >"$EVENT/filter"
	echo 1 >"$EVENT/enable"
	echo 50 >"$CALLS/task"
	is "a task's calls show its own flags" "$(recorded ' \.[.nNp]\.\.\. .*calls_empty <-calls_from_task')" 50
	echo 40 >"$CALLS/softirq"
	is "so do a softirq's" "$(recorded ' [.b][.nNp]s.. .*<-calls_from_softirq')" 40
	echo 30 >"$CALLS/hardirq"
	is "a hardirq's" "$(recorded ' [dD].[hH].. .*<-calls_from_hardirq')" 30
	if has_nmi; then
		echo 20 >"$CALLS/nmi"
		is "and an NMI's" "$(recorded ' [dD].Z.. .*<-calls_from_nmi')" 20
	else
		skip "and an NMI's" "no NMI on $HOSTTYPE"
	fi

	echo 1 >"$TRACING/options/userstacktrace"
	echo 1 >"$TRACING/options/stacktrace"
	echo 1 >"$CALLS/task"
	is "the stacktrace option works, and userstacktrace is ignored" \
		"$(grep -c 'user stack' "$TRACING/trace") $(recorded '=> calls_from_task')" "0 1"
	echo 0 >"$TRACING/options/userstacktrace"
	echo 0 >"$TRACING/options/stacktrace"
}

modules() {
	rmmod calls
	is "an unloaded module's function is no longer patched" "$(patched)" ""
	insmod "$MODULES/preemptirq_delay_test.ko" test_mode=none
	is "nor is the module that takes its place" "$(patched)" ""
	insmod "$MODULES/calls.ko" at_load=7
	is "a filter follows its function to a new address, in time for the module's init" \
		"$(recorded 'function_call: calls_empty')" 7
	rmmod preemptirq_delay_test

	echo 'ip.function ~ "calls_e* vfs_rmdir"' >"$EVENT/filter"
	rmmod calls
	is "a glob lets go of a module" "$(patched)" vfs_rmdir
	insmod "$MODULES/calls.ko"
	is "and finds it again" "$(patched)" "calls_empty vfs_rmdir"

	echo 'ip.function == calls:calls_empty' >"$EVENT/filter"
	is "a name can start with its module's" "$(patched)" calls_empty
	insmod "$MODULES/plant.ko"
	expect "but not with another module's" 1 'Invalid argument' \
		bash -c "echo 'call_site.function == plant:calls_empty' >$TRACING/events/kmem/kfree/filter"

	echo 'ip.function ~ "calls_empty plant_flush"' >"$EVENT/filter"
	rmmod plant
	is "when one module goes, the functions of another stay" "$(patched)" calls_empty

	# Finding one symbol's size is a scan of the module's whole table, as ftrace itself makes.
	local scans
	echo 'ip.function ~ "find_kallsyms_symbol*"' >"$EVENT/filter"
	: >"$TRACING/trace"
	insmod "$MODULES/plant.ko" && rmmod plant
	scans=$(recorded function_call:)
	echo 'call_site.function ~ "plant_* calls_*"' >"$TRACING/events/kmem/kfree/filter"
	insmod "$MODULES/plant.ko" && rmmod plant
	is "a glob adds no such scan to a module's load" "$(recorded function_call:)" "$((scans ? scans : -1))"
	echo 0 >"$TRACING/events/kmem/kfree/filter"
}

tail_calls() {
	if grep -qx CONFIG_FRAME_POINTER=y "$KERNEL/config"; then
		skip "a tail call's caller" "a kernel with frame pointers makes no tail calls"
		return
	fi
	echo 'ip.function == calls_empty' >"$EVENT/filter"
	echo calls_tail >"$TRACING/set_ftrace_filter"
	echo function_graph >"$TRACING/current_tracer"
	echo 3 >"$CALLS/tail"
	is "under function_graph, a tail call's caller is still known" \
		"$(recorded 'calls_empty <-run_tail')" 3
	echo nop >"$TRACING/current_tracer"
	: >"$TRACING/set_ftrace_filter"
}

# Many drivers have a static function of this name.
namesakes() {
	local count

	count=$(grep -c ' t type_show$' "$KERNEL/System.map")
	echo 'ip.function == type_show' >"$EVENT/filter"
	is "a name stands for every function that has it" "$(patched | wc -w)" "$((count > 1 ? count : -1))"
}

triggers() {
	echo 0 >"$EVENT/enable"
	echo 'ip.function == calls_empty' >"$EVENT/filter"
	echo 'enable_event:function:function_call if ip.function == calls_from_hardirq' >"$EVENT/trigger"
	: >"$TRACING/trace"
	echo 5 >"$CALLS/task"
	echo 9 >"$CALLS/hardirq"
	is "a trigger can start the recording of other functions" "$(recorded function_call:)" 9
	echo '!enable_event:function:function_call' >"$EVENT/trigger"
	echo 0 >"$EVENT/enable"

	local hist='hist:keys=ip.sym if ip.function ~ "calls_empty irq_exit_rcu"'
	echo "$hist" >"$EVENT/trigger"
	coproc POLLER { "$OUT/churn" poll "$EVENT/hist"; }
	read -r _ <&"${POLLER[0]}"
	echo 1000 >"$CALLS/task"
	echo >&"${POLLER[1]}"
	wait
	like "a polled histogram of interrupt exits does not lock the CPU up" "$(<"$EVENT/hist")" \
		'calls_empty[^:]*: +1000'$'\n'
	echo "!$hist" >"$EVENT/trigger"
}

# Listing all patched functions takes long. This one comes early, and so do its neighbours.
first_patched() {
	head -n 400 "$TRACING/enabled_functions" | cut -d' ' -f1 | xargs
}

wide() {
	echo '!(ip.function ~ "do_one_initcall no_such_function*")' >"$EVENT/filter"
	echo 0 >"$TRACING/tracing_on"
	echo 1 >"$EVENT/enable"
	local most all
	most=$(first_patched)

	expect "a misspelt name is refused" 1 'Invalid argument' \
		bash -c "echo 'ip.function == vfs_reed' >$EVENT/filter"
	like "with a reason in error_log" "$(<"$TRACING/error_log")" 'Function not found'
	all=$(first_patched)
	like "which leaves the event unfiltered, so every function is patched" "$all" ' do_one_initcall '
	is "whereas a negated list had left just its own function alone" \
		"${most% *}" "${all/ do_one_initcall/}"

	echo 'ip.function == vfs_rmdir' >"$EVENT/filter"
	is "the next filter narrows it again" "$(patched)" vfs_rmdir
	echo 0 >"$EVENT/enable"
}

at_boot
insmod "$MODULES/calls.ko"
contexts
modules
tail_calls
namesakes
triggers
wide

cd /tmp || exit
trace-cmd record -q -B recipe -e function:function_call -f 'ip.function == calls_empty' \
	sh -c "echo 25 >$CALLS/task" >/dev/null
cp trace.dat "$OUT"
