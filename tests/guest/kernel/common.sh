# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For the guest's side of the kernel tests.

export TRACING=/sys/kernel/tracing
export CALL=events/function/function_call
export EVENT=$TRACING/$CALL
export CALLS=/sys/module/calls/parameters # see tests/guest/modules/calls.c

# Patching every function takes seconds under emulation, and perf does it whenever it opens the
# event. An unfiltered user that counts nothing keeps it done until the guest ends.
keep_patched() {
	read -r _ < <(perf stat -e function:function_call:u sh -c 'echo && exec sleep infinity')
}

# The series and the module send NMIs on x86 only.
has_nmi() {
	[[ $HOSTTYPE == x86_64 ]]
}
