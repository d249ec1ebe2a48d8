#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: kernel-patches/source.sh VERSION
#
# Prints the path of Debian's source archive of that Linux, such as 6.12 or 7.3. One that is not
# installed is taken from Debian 13's backports into the cache. $WHYLATE_KERNEL_TARBALL overrides.
set -euo pipefail

TOP=$(cd -P "$(dirname "$0")/.." && pwd)
# shellcheck source=tests/harness/cache.sh
. "$TOP/tests/harness/cache.sh"
# shellcheck source=tests/harness/debian13.sh
. "$TOP/tests/harness/debian13.sh"

version=${1-}
package=linux-source-$version
[[ -d $TOP/kernel-patches/v$version ]] || die "there is no series for Linux '$version'"

fetch() (
	local work=$CACHE/work-source

	cache_lock source
	[[ -e $1 ]] && return
	say "downloading $package"
	update_backports
	rm -rf "$work"
	mkdir -p "$work"
	(cd "$work" && backports apt-get -qq download "$package" >&2) ||
		die "Debian 13's backports no longer have $package; set WHYLATE_KERNEL_TARBALL"
	dpkg-deb -x "$work"/*.deb "$work"
	mv "$work/usr/src/$package.tar.xz" "$1"
	rm -rf "$work"
)

tarball=${WHYLATE_KERNEL_TARBALL:-/usr/src/$package.tar.xz}
if [[ ! -e $tarball ]]; then
	[[ -z ${WHYLATE_KERNEL_TARBALL-} ]] || die "$tarball is missing"
	[[ $version != 6.12 ]] || die "$tarball is missing; run tests/deps guest"
	tarball=$CACHE/$package.tar.xz
	[[ -e $tarball ]] || fetch "$tarball"
fi
echo "$tarball"
