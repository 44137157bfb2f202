# Runs inside trace-vm, and records /out/trace.dat: function graph if KIND is funcgraph, else
# scheduling, interrupts, timers and syscalls.
set -e

# Installs standard input as the command $1.
command_from() {
    { echo '#!/bin/sh'; cat; } >"/bin/$1"
    chmod +x "/bin/$1"
}

# churn PAUSE: forks, pipelines and file I/O until it is killed.
command_from churn <<'END'
mkdir /data/c$$; cd /data/c$$
while :; do
    dd if=/dev/urandom of=a bs=4k count=8 2>/dev/null; sleep $1
    gzip -c a | md5sum >sum; sleep $1
    ls -l /proc/self/ /data | sort | wc -l >n; sleep $1
    cp a b; sync b; rm a b; sleep $1
done
END

# load GROUPS PACE_US EVENTS: keeps the machine busy until that many events are written.
command_from load <<'END'
written() {
    awk '/^(entries|read events|overrun):/ { n += $NF } END { printf "%d", n }' $T/per_cpu/*/stats
}
cd /data
swarm $1 $2 & jobs=$!
churn 0.02 & jobs="$jobs $!"
churn 0.1 & jobs="$jobs $!"
cyclictest -q -t2 -p80 -i20000 >/dev/null & jobs="$jobs $!"
while [ "$(written)" -lt $3 ]; do sleep 1; done
kill $jobs
END

record() {
    trace-cmd record -k --compression none -e task -e sched_switch -e sched_migrate_task \
        -e sched_waking -e sched_wakeup -e sched_wakeup_new \
        -e sched_process_fork -e sched_process_exec -e sched_process_exit -e irq "$@"
}

if [ "$KIND" = funcgraph ]; then
    record -b 280000 -p function_graph load 3 60000 19500000
else
    record -b 80000 -e irq_vectors -e raw_syscalls -e timer -e cpu_idle load 30 80000 4950000
fi
