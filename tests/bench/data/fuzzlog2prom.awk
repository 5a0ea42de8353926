# The same fields as fuzzlog2prom.mtail.
/^#[0-9]+\t/ {
	executions = substr($1, 2)
	for (i = 3; i < NF && $i != "L:"; i += 2)
		field[$i] = $(i + 1)
}
END {
	split(field["corp:"], corpus, "/")
	print "executions", executions
	print "coverage_edges", field["cov:"]
	print "features", field["ft:"]
	print "corpus_inputs", corpus[1]
	print "corpus_size", corpus[2]
	print "exec_per_second", field["exec/s:"]
	print "peak_rss", field["rss:"]
}
