# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For the tests that install from a fresh copy of the checkout, and then delete the copy.

CHECKOUT=$SCRATCH/checkout

fresh_checkout() {
	mkdir "$CHECKOUT"
	tar -C "$TOP" --exclude ./build --exclude ./.git -c . | tar -C "$CHECKOUT" -x
}

# does_its_job PREFIX_DIRECTORY
does_its_job() {
	rm -rf "$CHECKOUT"
	cp "$TOP/tests/data/demo-v1.dat" "$SCRATCH/whylate.dat"
	cd "$SCRATCH" || exit
	must "the installed program explains a recording" "$1/bin/whylate" explain --json
	jq_is "and finds the cause" "$STDOUT" '.windows[0].functions[0].name' plant_wait_ready
	check "it exports a page" "$1/bin/whylate" export --format html -o page.html
	check "man finds its pages" man -M "$1/share/man" -w whylate whylate-explain
}
