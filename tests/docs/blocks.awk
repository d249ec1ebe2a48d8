# SPDX-License-Identifier: GPL-2.0-or-later
#
# Writes each example of one page to the file DIR/LINE.host or DIR/LINE.guest, and prints a line
# for each block that does not say what it is. In Markdown the fence says it: "sh", "sh guest" or
# another language. In scdoc a comment before the fence does: "; sh", "; sh guest" or "; text".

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
	if (label == "sh" || label == "sh guest")
		output = sprintf("%s/%04d.%s", dir, FNR, label == "sh" ? "host" : "guest")
	else if (label == "" || label ~ /^(bash|shell|console|sh .*)$/)
		print FILENAME ":" FNR ": label this block sh, sh guest or text"
	next
}

output {
	print substr($0, indent) >output
}
