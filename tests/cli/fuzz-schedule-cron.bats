#!/usr/bin/env bats
# Random cron lines: what systemd makes of our events must be what a walk through the calendar finds.
# SEED and ROUNDS choose other lines, and more.

load ../lib/common
load ../lib/targets

RUNS=12

# random_field MIN MAX [NAME...]: sets text to a field, and values to what it holds, like " 1 5 ".
random_field() {
	local min=$1 max=$2 names=("${@:3}") count item first last step value
	text='' values=' '
	for ((count = RANDOM % 3 ? 1 : 2 + RANDOM % 2; count > 0; count--)); do
		first=$((min + RANDOM % (max - min + 1))) step=1
		last=$((first + RANDOM % (max - first + 1)))
		item=$first
		((RANDOM % 2)) || item=${names[first - min]:-$first}
		case $((RANDOM % 6)) in
		0) item='*' first=$min last=$max ;;
		1) step=$((1 + RANDOM % max)) item="*/$step" first=$min last=$max ;;
		2) item+=-${names[last - min]:-$last} ;;
		3) step=$((1 + RANDOM % 5)) item+=-$last/$step ;;
		*) last=$first ;;
		esac
		text+=${text:+,}$item
		for ((value = first; value <= last; value += step)); do values+="$value "; done
	done
}

# walk MINUTES HOURS DAYS MONTHS WEEKDAYS EITHER: the first runs on the dates in ./calendar.
walk() {
	awk -v minutes="$1" -v hours="$2" -v days="$3" -v months="$4" -v weekdays="$5" -v either="$6" -v left=$RUNS '
		function has(set, value) { return index(set, " " value " ") > 0 }
		has(months, $2) {
			day = has(days, $3)
			weekday = has(weekdays, $4) || has(weekdays, $4 % 7)
			if (either ? day || weekday : day && weekday)
				for (m = 0; m < 24 * 60; m++)
					if (has(hours, int(m / 60)) && has(minutes, m % 60)) {
						printf "%s %02d:%02d\n", $1, m / 60, m % 60
						if (--left == 0) exit
					}
		}' calendar
}

@test "systemd runs a cron line at just the times that cron would" {
	needs systemd-analyze
	export TZ=UTC
	local round when sets either expected events text values
	# The dates, months, days and weekdays (1 to 7) of 2030 to 2069.
	seq -f '2030-01-01 +%g days' 0 14609 | date -f - '+%F %-m %-d %u' >calendar
	RANDOM=${SEED:-1}

	for ((round = 0; round < ${ROUNDS:-40}; round++)); do
		# Every other line comes once a day, so that its first runs reach far into the calendar.
		text=7 values=' 7 '
		((round % 2)) || random_field 0 59
		when=$text sets=("$values")
		((round % 2)) || random_field 0 23
		when+=" $text" sets+=("$values")
		random_field 1 31
		when+=" $text" sets+=("$values") either=1
		[[ $text != \** ]] || either=0
		random_field 1 12 jan feb mar apr may jun JUL aug sep Oct nov dec
		when+=" $text" sets+=("$values")
		random_field 0 7 sun mon tue WED thu Fri sat
		when+=" $text" sets+=("$values")
		[[ $text != \** ]] || either=0

		expected=$(walk "${sets[@]}" $either)
		write fuzzpipe.yaml "schedules: [{target: t, when: '$when'}]"
		if [[ -z $expected ]]; then
			run -78 fuzz-schedule generate out
			continue
		fi
		fuzz-schedule generate "$round"
		mapfile -t events < <(sed -n 's/^OnCalendar=//p' "$round"/*.timer)
		same "$when: $(systemd-analyze calendar --base-time='2029-12-31 23:59:59' --iterations=$RUNS "${events[@]}" |
			grep -Eo '20[3-6].-..-.. ..:..' | sort -u | head -n $RUNS)" "$when: $expected"
	done
}
