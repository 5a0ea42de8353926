# Turns results, each line after "SIDE KIND RUN", into rows for report.bash: goals, figures and text.
# It needs gawk. A value of NEVER stands for "not within the run".

BEGIN { OFS = "\t"; NEVER = 1e9; PROCINFO["sorted_in"] = "@ind_str_asc" }

$1 == "ours" { ours[$2][$3] }
$1 == "peer" { peer[$2][$3] }
$2 == "merged" { at_start[$6] = $7; all_at_start += $7; next }
$1 == "peer" && $4 == "edges" { peer_cpu[$2][$3] += $5; peer_sum[$2][$3] += $7; peer_edges[$2][$6][$3] = $7 }
$1 == "peer" && $4 == "crashes" { crashes[$2] += $6 }
# A point is one checkpoint of one run.
$1 == "ours" && $4 == "edges" {
	if (!points[$2][$3] || checkpoint[$2][points[$2][$3]] != $8) checkpoint[$2][++points[$2][$3]] = $8
	p = last_point[$2] = points[$2][$3]
	cpu[$2][$3][p] = $5; sum[$2][$3][p] += $7; edges[$2][p][$6][$3] = $7
}
$4 == "engine" { engine_cpu[$2][$5][$6] += $7; starts[$2][$5] += $8 }
$4 == "cpu" { split_cpu[$2][$5] += $6; all_cpu[$2] += $6 }
$4 == "bug" { found_at[$1][$6][$3] = $5; bugs[$6] }
$4 == "listed" { listed[$3] = $5 }

function median(values,   sorted, n) {
	n = asort(values, sorted, "@val_num_asc")
	return (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
}

function shown(format, value) {
	return value >= NEVER / 2 ? "never" : sprintf(format, value)
}

function range(format, values,   sorted, n) {
	n = asort(values, sorted, "@val_num_asc")
	return shown(format, sorted[1]) " to " shown(format, sorted[n])
}

function spread(format, values) {
	return shown(format, median(values)) " (" range(format, values) ")"
}

function ratio(ours, theirs) {
	return theirs > 0 ? ours / theirs : 1
}

function text(line) {
	print "text", line
}

function start_of(kind) {
	return kind == "cold" ? 0 : all_at_start
}

# The CPU seconds at which a run has that many edges, on straight lines between its points.
function cpu_to_reach(kind, run, wanted,   p, x, y) {
	y = start_of(kind)
	if (wanted <= y) return 0
	for (p = 1; p <= points[kind][run]; p++) {
		if (sum[kind][run][p] >= wanted) return x + (cpu[kind][run][p] - x) * (wanted - y) / (sum[kind][run][p] - y)
		x = cpu[kind][run][p]; y = sum[kind][run][p]
	}
	return NEVER
}

# The edges that a mature run has gained by then, or by its end.
function gain_at(run, seconds,   p, x, y, gain) {
	for (p = 1; p <= points["mature"][run]; p++) {
		gain = sum["mature"][run][p] - all_at_start
		if (cpu["mature"][run][p] >= seconds) return y + (gain - y) * (seconds - x) / (cpu["mature"][run][p] - x)
		x = cpu["mature"][run][p]; y = gain
	}
	return y
}

function print_curve(kind,   p, run, target, gains, ratios, wanted) {
	wanted = median(peer_sum[kind]) - start_of(kind)
	text(sprintf("    %-17s %28s %14s %24s", "of the peer's CPU", "new edges", "of the peer's", "mean ratio of a target"))
	for (p = 1; p <= last_point[kind]; p++) {
		ratios = 0
		for (run in ours[kind]) gains[run] = sum[kind][run][p] - start_of(kind)
		for (target in edges[kind][p]) ratios += ratio(median(edges[kind][p][target]), median(peer_edges[kind][target]))
		text(sprintf("    %-17s %28s %14.3f %24.3f", checkpoint[kind][p], spread("%d", gains), ratio(median(gains), wanted),
			ratios / length(edges[kind][p])))
	}
}

# Returns the lowest ratio of a target's edges to the peer's, at the last checkpoint.
function print_targets(kind,   p, runs, target, variant, before, mine, theirs, work, lowest) {
	p = last_point[kind]; runs = length(ours[kind]); lowest = NEVER
	text(sprintf("    %-17s %8s %8s %8s %6s %6s  %s", "target", "at start", "peer", "at " checkpoint[kind][p], "ratio", "starts",
		"CPU seconds of its engines"))
	for (target in edges[kind][p]) {
		before = kind == "cold" ? 0 : at_start[target]
		mine = median(edges[kind][p][target]); theirs = median(peer_edges[kind][target]); work = ""
		if (target in starts[kind])
			for (variant in engine_cpu[kind][target]) work = work sprintf("  %s %.1f", variant, engine_cpu[kind][target][variant] / runs)
		text(sprintf("    %-17s %8d %+8d %+8d %6.3f %6.0f%s", target, before, theirs - before, mine - before, ratio(mine, theirs),
			starts[kind][target] / runs, work))
		if (ratio(mine, theirs) < lowest) lowest = ratio(mine, theirs)
	}
	return lowest
}

function print_cpu(kind,   n, names, labels, i) {
	n = split("engines units helpers others", names)
	split("engines;the rest of the campaigns' units;helpers, such as triage;systemd, daemons and log readers", labels, ";")
	for (i = 1; i <= n; i++)
		print "figure", "our CPU in " labels[i], sprintf("%.1f%%", 100 * split_cpu[kind][names[i]] / all_cpu[kind])
}

function print_coverage(kind, title, condition,   run, gains, needed, lowest) {
	if (!(kind in peer)) return text(title ": the peer has not run")
	text(sprintf("%s: %d runs of the peer and %d of ours", title, length(peer[kind]), kind in ours ? length(ours[kind]) : 0))
	for (run in peer[kind]) gains[run] = peer_sum[kind][run] - start_of(kind)
	print "figure", "the peer's new edges", spread("%d", gains)
	print "figure", "the peer's CPU seconds", spread("%.0f", peer_cpu[kind])
	print "figure", "the peer's crashes, in all runs", crashes[kind]
	if (!(kind in ours)) return
	print_curve(kind)
	lowest = print_targets(kind)
	print_cpu(kind)
	for (run in ours[kind]) {
		needed[run] = cpu_to_reach(kind, run, median(peer_sum[kind]))
		if (needed[run] < NEVER) needed[run] /= median(peer_cpu[kind])
	}
	print "goal", "our CPU to reach the peer's edges, over the peer's", shown("%.3f", median(needed)), condition
	print "figure", "its range", range("%.3f", needed)
	if (checkpoint[kind][last_point[kind]] == "1")
		print "goal", "the worst target's edges over the peer's, at equal CPU", sprintf("%.3f", lowest), "x >= 0.9"
}

# Fills counts with the number of bugs that each run had found within the budget. With a bug, it counts only that.
function count_bugs(side, runs, budget, counts, only,   run, bug, all) {
	delete counts
	for (run in runs) counts[run] = 0
	if (side in found_at)
		for (bug in found_at[side])
			for (run in found_at[side][bug])
				if ((only == "" || bug == only) && found_at[side][bug][run] <= budget) { counts[run]++; all++ }
	return all + 0
}

function print_finders(budget, n,   bug, i, counts, theirs, mine) {
	text(sprintf("    %-44s %-12s %s", "runs that found it, at each budget", "peer", "ours"))
	for (bug in bugs) {
		theirs = mine = ""
		for (i = 1; i <= n; i++) {
			theirs = theirs count_bugs("peer", peer["bugs"], budget[i], counts, bug) " "
			if ("bugs" in ours) mine = mine count_bugs("ours", ours["bugs"], budget[i], counts, bug) " "
		}
		text(sprintf("    %-44s %-12s %s", bug, theirs, mine))
	}
}

function print_bugs(   budget, n, i, theirs, mine, ratios) {
	if (!("bugs" in peer)) return text("Planted bugs: the peer has not run")
	text(sprintf("Planted bugs: %d runs of the peer and %d of ours", length(peer["bugs"]), "bugs" in ours ? length(ours["bugs"]) : 0))
	n = split(budgets, budget)
	print_finders(budget, n)
	for (i = 1; i <= n; i++) {
		count_bugs("peer", peer["bugs"], budget[i], theirs)
		print "figure", "the peer's bugs at " budget[i] " CPU seconds a target", spread("%g", theirs)
		if (!("bugs" in ours)) continue
		count_bugs("ours", ours["bugs"], budget[i], mine)
		print "figure", "our bugs", spread("%g", mine)
		ratios[i] = median(mine) / (median(theirs) > 0 ? median(theirs) : 1)
	}
	if (!("bugs" in ours)) return
	print "figure", "bugs in fuzzpipe's own list at the end", spread("%g", listed)
	print_cpu("bugs")
	asort(ratios)
	print "goal", "our bugs over the peer's, at our worst budget", sprintf("%.3f", ratios[1]), "x >= 1"
	print "goal", "the same at our best", sprintf("%.3f", ratios[n]), "x >= 1.5"
}

function print_without(   kind, run, whole, p, gains, with_all, ratios) {
	text("With one thing left out: new edges from mature corpora, and those over the median with all at the same CPU")
	for (kind in ours) {
		if (kind !~ /^without-/) continue
		delete gains; delete ratios
		for (run in ours[kind]) {
			p = points[kind][run]
			gains[run] = sum[kind][run][p] - all_at_start
			if (!("mature" in ours)) continue
			for (whole in ours["mature"]) with_all[whole] = gain_at(whole, cpu[kind][run][p])
			ratios[run] = ratio(gains[run], median(with_all))
		}
		text(sprintf("    %-24s %24s %24s", kind, spread("%d", gains), "mature" in ours ? spread("%.2f", ratios) : ""))
	}
}

END {
	if (parts ~ /cold/) print_coverage("cold", "From empty corpora", "x <= 1 / 3")
	if (parts ~ /mature/) print_coverage("mature", "From mature corpora", "x <= 1 / 5")
	if (parts ~ /bugs/) print_bugs()
	if (parts ~ /without/) print_without()
}
