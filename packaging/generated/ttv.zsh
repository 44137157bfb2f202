#compdef ttv
# Written by ./dev manual from the tables in the code. Do not edit.
local -a subcommands=(
    'render:Print one screen; needs no terminal.'
    'index:Build the index and exit.'
    'info:Say what the trace holds, and what is wrong with it.'
    'report:Print events as text, and function graph as a call tree.'
    'sql:Run a query, in SQLite'"'"'s dialect.'
    'threads:List each life of each thread, with all its names.'
    'stats:Sum up counts, times and percentiles by name, thread, CPU and more.'
    'flame:Merge call stacks, and print them folded or as an SVG flame graph.'
    'spans:Time pairs of events: in sum for each rule, or with a row for each frame.'
    'latency:List wake-up latencies, worst first, with the waker and who held the CPU.'
    'why:Say why a thread was not running at a moment.'
    'diff:Compare two traces, or two selections of one, largest change first.'
    'export:Write what the range and the filter keep, for other tools.'
    'check:Explain what is damaged in a file, and exit with 1 if anything is.'
    'cache:List the indexes, or remove those not in use.'
)
case ${${words[1,CURRENT-1]}[2]} in
render)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*--follow[keep reading a pipe or a growing file]' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--size=[columns and rows (120x40)]:WxH: ' \
        '*--keys=[keys to press first, such as '"'"'jj<Enter>ww'"'"']:KEYS: ' \
        '*--color[with escape sequences for 256 colours]' \
        '*--colors=[use at most 256, 16, 8 or 0 colours]:N:(256 16 8 0)' \
        '*--theme=[default, dark, light, high-contrast, colour-blind, mono, or your own]:NAME:(colour-blind dark default high-contrast light mono)' \
        '*--mouse[take the wheel, clicks and drags]' \
        '*--ascii[draw with ASCII only]' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
index)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
info)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
report)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--ns[print times in nanoseconds]' \
        '*-N[print every event as its format says, as trace-cmd report -N]' \
        '*--plain[print every event as its format says, as trace-cmd report -N]' \
        '*-F+[as in trace-cmd\: '"'"'sched_switch\: next_prio < 100'"'"']:FILTER: ' \
        '*--event-filter=[as in trace-cmd\: '"'"'sched_switch\: next_prio < 100'"'"']:FILTER: ' \
        '*-v[the -F filters after it drop what they match]' \
        '*--invert[the -F filters after it drop what they match]' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
sql)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*-q+[the SQL to run]:QUERY: ' \
        '*--query=[the SQL to run]:QUERY: ' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
threads)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
stats)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--by=[what to group by]:KEY\[,KEY\]: ' \
        '*--sort=[the column to sort by, largest first]:COLUMN: ' \
        '*--top=[only the first N rows]:N: ' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
flame)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--weight=[wall (the default), cpu, calls or samples]:WEIGHT:(wall cpu calls samples)' \
        '*--bottom-up[start each stack at its leaf]' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json svg)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
spans)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--by=[what to group by]:KEY\[,KEY\]: ' \
        '*--sort=[the column to sort by, largest first]:COLUMN: ' \
        '*--top=[only the first N rows]:N: ' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
latency)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--by=[what to group by]:KEY\[,KEY\]: ' \
        '*--sort=[the column to sort by, largest first]:COLUMN: ' \
        '*--top=[only the first N rows]:N: ' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
why)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--tid=[the thread]:N: ' \
        '*--at=[the moment]:TIME: ' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
diff)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--by=[what to group by]:KEY\[,KEY\]: ' \
        '*--sort=[the column to sort by, largest first]:COLUMN: ' \
        '*--top=[only the first N rows]:N: ' \
        '*--weight=[wall (the default), cpu, calls or samples]:WEIGHT:(wall cpu calls samples)' \
        '*--bottom-up[start each stack at its leaf]' \
        '*--against=[compare what -f keeps with what this keeps]:EXPR: ' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json svg)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
export)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*-o+[the file to write]:OUT:_files' \
        '*--output=[the file to write]:OUT:_files' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
check)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--dump[show every page of a trace.dat, byte by byte]' \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '*:trace:_files' ;;
cache)
    shift words
    ((CURRENT--))
    _arguments -s \
        '*--format=[table (the default), csv or json; for a flame graph, also svg]:FORMAT:(table csv json)' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '1:action:(list clear)' ;;
*)
    _arguments -s \
        '*-i+[another way to name a FILE]:FILE:_files' \
        '*--input=[another way to name a FILE]:FILE:_files' \
        '*--kallsyms=[the traced kernel'"'"'s /proc/kallsyms]:FILE:_files' \
        '*--symfs=[where the traced machine'"'"'s files are, for symbols]:DIR:_files -/' \
        '*--binary=[a traced program or library, for symbols; repeatable]:FILE:_files' \
        '*--jobs=[work on at most N cores (all of them)]:N: ' \
        '*--follow[keep reading a pipe or a growing file]' \
        '*-f+[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*--filter=[keep what matches, such as '"'"'name=vfs_write dur>1ms'"'"']:EXPR: ' \
        '*-p+[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*--process=[keep these processes, by pid or name, with all their threads]:LIST: ' \
        '*-t+[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--thread=[keep these threads, by tid or name; globs are allowed]:LIST: ' \
        '*--uid=[keep these users'"'"' threads]:LIST: ' \
        '*--cgroup=[keep the samples taken in these cgroups]:LIST: ' \
        '*-x+[drop these processes or threads]:LIST: ' \
        '*--exclude=[drop these processes or threads]:LIST: ' \
        '*--cpu=[keep these CPUs, such as 0-3,6]:LIST: ' \
        '*--from=[start here\: 34.2103, whole ns, or +1.5ms from the start]:TIME: ' \
        '*--to=[end here]:TIME: ' \
        '*--around=[keep this much about a time, such as 34.21,50ms]:TIME,WIDTH: ' \
        '*--ps=[pids and uids, from '"'"'ps -eLo pid,tid,uid,comm'"'"']:FILE:_files' \
        '*--offset=[shift the Nth file, as in 2=-1.5ms]:N=DURATION: ' \
        '*--align=[line files up, by '"'"'sync *'"'"' or '"'"'request *>handle *'"'"']:RULE: ' \
        '*--same-machine[the files share threads and CPUs]' \
        '*--machine=[name the Nth file'"'"'s machine; files of one name share it]:N=NAME: ' \
        '*--span=[make slices\: NAME=BEGIN..END\[/KEY\]; repeatable]:RULE: ' \
        '*-c+[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--command=[run a \: command after opening; repeatable]:COMMAND: ' \
        '*--keys=[keys to press first, such as '"'"'jj<Enter>ww'"'"']:KEYS: ' \
        '*--colors=[use at most 256, 16, 8 or 0 colours]:N:(256 16 8 0)' \
        '*--theme=[default, dark, light, high-contrast, colour-blind, mono, or your own]:NAME:(colour-blind dark default high-contrast light mono)' \
        '*--mouse[take the wheel, clicks and drags]' \
        '*--ascii[draw with ASCII only]' \
        '*-h[print this help]' \
        '*--help[print this help]' \
        '*-V[print the version]' \
        '*--version[print the version]' \
        '1: :{_describe subcommand subcommands; _files}' \
        '*:trace:_files' ;;
esac
