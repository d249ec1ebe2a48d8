# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For the tests that install from a fresh copy of the checkout, and then delete the copy.

CHECKOUT=$SCRATCH/checkout

fresh_checkout() {
	mkdir "$CHECKOUT"
	tar -C "$TOP" --exclude ./build --exclude ./.git -c . | tar -C "$CHECKOUT" -x
}

# does_its_job PREFIX_DIRECTORY, which is in $SCRATCH
does_its_job() {
	rm -rf "$CHECKOUT"
	cp "$TOP/tests/fixtures/demo-v1.dat" "$SCRATCH/whylate.dat"
	cd "$SCRATCH" || exit
	must "the installed program explains a recording" "$1/bin/whylate" explain --json
	jq_is "and finds the cause" "$STDOUT" '.windows[0].functions[0].name' plant_wait_ready
	in_guest "it records in a guest" --icount - <<-END
		. "\$TOP/tests/guest/record/guest.sh"
		job own "\$OUT/${1#"$SCRATCH"/}/bin/whylate" --json --task control --functions 'plant_*' -- plant preempt
	END
	jq_is "and explains what it recorded" own.out '.windows[0].functions[0].name' plant_wait_ready
	check "it exports a page" "$1/bin/whylate" export --format html -o page.html
	check "man finds its pages" man -M "$1/share/man" -w whylate whylate-explain
}
