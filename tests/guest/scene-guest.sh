# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a guest's script: sets the machine up for a scene, and plays it under "whylate record".
#
#	. "$TOP/tests/guest/scene-guest.sh"
#	play fsync+cycles
#
# leaves in $OUT the recording fsync+cycles.dat, the victim's own figures in fsync+cycles.json and
# the recorder's messages in fsync+cycles.log. Without a mode, events alone are recorded.

CGROUPS=/sys/fs/cgroup

# Reading the host's files takes unknown guest time: have it over before anything is recorded.
mkdir /tmp/bin /tmp/results
cp "$WHYLATE" "$(type -P scene)" "$(type -P cyclictest)" "$(type -P hackbench)" /tmp/bin
PATH=/tmp/bin:$PATH
cd /tmp/results || exit
ip link set lo up
echo on >/proc/sys/kernel/printk_devkmsg
for controller in cpu memory; do
	! grep -qw $controller $CGROUPS/cgroup.controllers ||
		echo +$controller >$CGROUPS/cgroup.subtree_control
done
mkdir $CGROUPS/{web,jobs,quiet,noisy,tight}
echo '10000 100000' >$CGROUPS/web/cpu.max
echo 1 >$CGROUPS/quiet/cpu.weight
echo 10000 >$CGROUPS/noisy/cpu.weight
[[ ! -e $CGROUPS/tight/memory.max ]] || echo 12M >$CGROUPS/tight/memory.max

# load MODULE... [PARAMETER=VALUE]...: those of Debian's modules that this kernel has and lacks.
load() {
	local name parameters=()

	for name; do
		[[ $name != *=* ]] || parameters+=("$name")
	done
	for name; do
		[[ ! -e $KERNEL/debian-modules/$name.ko || -d /sys/module/$name ]] ||
			insmod "$KERNEL/debian-modules/$name.ko" "${parameters[@]}" || return
	done
}

mount_slow_disk() {
	[[ ! -d /run/disk ]] || return 0
	load crc16 crc32c_generic libcrc32c mbcache jbd2 ext4 configfs &&
		load null_blk gb=1 memory_backed=1 irqmode=2 completion_nsec=3000000 &&
		mkfs.ext4 -q -E nodiscard,lazy_itable_init=0 /dev/nullb0 64M >/dev/null &&
		mkdir /run/disk && mount /dev/nullb0 /run/disk
}

set_up() {
	case $1 in
	rt-limit) sysctl -q kernel.sched_rt_runtime_us=90000 kernel.sched_rt_period_us=100000 ;;
	sysrq) echo 8 >/proc/sys/kernel/printk ;;
	module) load crc32c_generic libcrc32c && cp "$KERNEL/debian-modules/xfs.ko" /tmp ;;
	fsync | reclaim) mount_slow_disk ;;
	interrupted) load sch_netem && tc qdisc add dev lo root netem delay 1ms ;;
	cyclictest)
		cyclictest --help >/dev/null
		hackbench -T -g 1 -f 1 -l 100000000 >/dev/null 2>&1 &
		# hackbench alone is too polite to tell one thread's figure from another's.
		scene flood >/dev/null &
		;;
	esac
}

tear_down() {
	case $1 in
	sysrq) echo 5 >/proc/sys/kernel/printk ;;
	module) rmmod xfs ;;
	interrupted) tc qdisc del dev lo root ;;
	cyclictest) kill %- %+ && wait ;;
	esac
}

# play SCENE[+MODE] [NAME [OPTION OF RECORD]...]: after the command in $REMEDY, if there is one.
play() {
	local scene mode name=${2:-$1} options=(--detail events) flags=() status=0

	IFS=+ read -r scene mode <<<"$1"
	case $mode in
	calls) options=() ;;
	blocked | cycles | chain) options+=("--$mode") ;;
	spans) options+=(--span frame) flags=(--spans) ;;
	mark) options+=(--cycles --threshold 10s) flags=(--mark) ;;
	esac
	set_up "$scene" && bash -ec "${REMEDY-}" || return
	if [[ $scene == cyclictest ]]; then
		whylate record -o "$name.dat" "${options[@]}" "${@:3}" -- \
			cyclictest -q -m -p90 -i500 -l600 --json="$name.json" >/dev/null
	else
		whylate record -o "$name.dat" --task audio "${options[@]}" "${@:3}" -- \
			scene --module /tmp/xfs.ko "${flags[@]}" "$scene" >"$name.json"
	fi 2>"$name.log" || status=$?
	tear_down "$scene" || status=$?
	[[ $status == 0 && -s $name.json ]] || { cat "$name.log" >&2 && status=1; }
	cp "$name".* "$OUT" && return "$status"
}

# What reasons may go by on this kernel.
list_evidence() {
	{ cut -d ' ' -f 3 /proc/kallsyms && cat /sys/kernel/tracing/available_events; } >evidence
	cp evidence "$OUT"
}
