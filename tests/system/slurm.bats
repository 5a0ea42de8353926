#!/usr/bin/env bats
# A round on a real Slurm cluster of two nodes.
# shellcheck disable=SC2016 # for the shell in the box

load ../lib/box
load ../lib/round

teardown() {
	[[ -n ${BATS_TEST_COMPLETED-} || ! -e ${BOX-}/log ]] || box sh -c 'sinfo; squeue; tail -n 20 /srv/round/*.log /var/log/slurm/*' || true
	box_down
}

nodes_are_idle() {
	[[ $(box sinfo -h -N -o %T 2>/dev/null | xargs) == 'idle idle' ]]
}

queue_is_empty() {
	local jobs
	jobs=$(box squeue -h) && [[ -z $jobs ]]
}

cluster_up() {
	needs slurmctld slurmd sbatch munged ip
	box_up
	# Slurm resolves no name on a host that has only loopback.
	box ip link add first type veth peer name second
	box ip address add 192.0.2.1/24 dev first
	box ip link set first up
	put /etc/slurm/slurm.conf <<-END
		ClusterName=box
		SlurmctldHost=$(box uname -n | cut -d . -f 1)(127.0.0.1)
		SlurmUser=root
		StateSaveLocation=/var/spool/slurmctld
		SlurmdSpoolDir=/var/spool/slurmd-%n
		SlurmdPidFile=/run/slurmd-%n.pid
		SlurmctldLogFile=/var/log/slurm/controller.log
		SlurmdLogFile=/var/log/slurm/%n.log
		SlurmdParameters=config_overrides
		SchedulerParameters=sched_interval=1,batch_sched_delay=0
		ProctrackType=proctrack/linuxproc
		MessageTimeout=60
		ReturnToService=2
		NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=1
		NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=1
		PartitionName=fuzz Nodes=one,two Default=YES
	END
	box sh -c 'test -e /etc/munge/munge.key || runuser -u munge /usr/sbin/mungekey'
	box systemctl start munge
	box systemd-run -q -u controller slurmctld -D
	box systemd-run -q -u node-one slurmd -D -N one
	box systemd-run -q -u node-two slurmd -D -N two
	eventually nodes_are_idle
}

submit() {
	box /srv/example/slurm-round /srv/example/round.yaml /srv/round /srv/rounds.json /srv/corpora "$@"
}

@test "an array runs on two nodes, and a job that was killed is run again before a new round" {
	needs git jq clang afl-fuzz
	enter_scratch
	mkdir example
	cd example
	example_project
	until_first_crash
	# The first job of header goes on until it is killed: its build takes out the crash.
	sed -i 's|^build:.*|build: ./build $TARGET|' round.yaml
	cat >project/build <<-'END'
		#!/bin/sh
		echo "$1 $SLURMD_NODENAME" >>/srv/nodes
		[ ! -e /srv/endless ] || sed -i /assert/d header.c
		exec make -s "out/fuzz-$1"
	END
	chmod +x project/build
	commit Build
	cluster_up
	copy_in . /srv/example .
	box touch /srv/endless

	array=$(submit --id 5 | head -n 1)
	eventually box pgrep -f '^/srv/round/work/header/.*/fuzz-header '
	eventually box grep -q records /srv/nodes
	box scancel --full --signal=KILL "${array}_1"
	PATIENCE=300 eventually queue_is_empty
	same "$(box cut -d ' ' -f 2 /srv/nodes | sort | xargs)" 'one two'
	contains "$(box cat /srv/round/merge.log)" 'missing result for header'
	box test ! -e /srv/rounds.json

	box rm /srv/endless
	submit
	PATIENCE=300 eventually queue_is_empty
	same "$(box cut -d ' ' -f 1 /srv/nodes | sort | xargs)" 'header header records'
	box cat /srv/rounds.json >rounds.json
	is rounds.json '.rounds[0] | .id == 5 and (.results | map(.target) == ["header", "records"] and all(.crashes > 0 and .corpus_published))'
	same "$(box sh -c 'cd /srv/corpora/corpus && echo */current' | xargs)" 'header/current records/current'
	prints_nothing box find /srv -name '*.db'
	box_not pgrep -f /srv/round/work

	box scontrol update PartitionName=fuzz State=DOWN
	submit --id 6
	same "$(box jq .id /srv/round/plan.json) $(box squeue -h -r -o %j | sort | xargs)" '6 fuzz-merge fuzz-round fuzz-round'
}
