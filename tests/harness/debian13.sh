# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Debian 13's backports, which have today's kernel, through an apt state of our own: the machine's
# sources and package lists are left alone. Needs cache.sh.

DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
BACKPORTS=$CACHE/apt-backports

# The mirror that this machine takes its own release from.
debian_mirror() {
	# shellcheck disable=SC2016 # a field of apt's
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | grep -m 1 . ||
		die "apt knows no Debian mirror; run apt-get update"
}

# private_apt FOLDER apt-get|apt-cache ARGUMENT...: with FOLDER's sources.list, and nothing installed.
private_apt() {
	LC_ALL=C "$2" -o Dir::State::Lists="$1/lists" -o Dir::State::Status=/dev/null \
		-o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o Dir::Cache="$1" -o APT::Sandbox::User="$(id -un)" "${@:3}"
}

# backports apt-get|apt-cache ARGUMENT...
backports() {
	private_apt "$BACKPORTS" "$@"
}

update_backports() (
	cache_lock backports
	mkdir -p "$BACKPORTS/lists/partial"
	echo "deb [signed-by=$DEBIAN_KEYRING] $(debian_mirror) trixie-backports main" \
		>"$BACKPORTS/sources.list"
	backports apt-get -qq update >&2 || die "cannot fetch the package lists of trixie-backports"
)
