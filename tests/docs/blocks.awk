# SPDX-License-Identifier: GPL-2.0-or-later
#
# Writes each block of one page to the file DIR/LINE.KIND, and prints a line for each block that
# does not say what it is. In Markdown the fence says it; in scdoc, a comment before the fence.
# docs/contributing.md lists the labels.

BEGIN {
	kind_of["sh"] = "host"
	kind_of["sh guest"] = "guest"
	kind_of["sh stock"] = "stock"
	kind_of["text output"] = "output"
}

/^; / && !inside {
	label = substr($0, 3)
}

/^[ \t]*```/ {
	inside = !inside
	if (!inside) {
		close(output)
		output = label = ""
		next
	}
	indent = index($0, "`")
	if (FILENAME ~ /\.md$/)
		label = substr($0, indent + 3)
	stem = sprintf("%s/%04d", dir, FNR)
	if (label ~ /^sh stock [a-z-]+$/) {
		print substr(label, length("sh stock ") + 1) >(stem ".scene")
		label = "sh stock"
	}
	if (label in kind_of)
		output = stem "." kind_of[label]
	else if (label == "" || label ~ /^(bash|shell|console|(sh|text) .*)$/)
		print FILENAME ":" FNR ": label this block sh, sh guest, sh stock, text or text output"
	next
}

output {
	print substr($0, indent) >output
}
