/* Lives, names and processes. */
#include "support/script.h"

#define NAMES(tid) \
    "SELECT ts, thread_name.name FROM thread_name JOIN thread USING (utid) WHERE tid = " #tid
#define PIDS \
    "SELECT tid, pid FROM thread LEFT JOIN process USING (upid) WHERE tid ORDER BY tid, utid"

TEST(a_fork_starts_a_new_life_of_a_tid)
{
    struct indexed trace = play("100 0 1 task_newtask first 7\n"
                                "101 0 1 sched_process_fork sh first 7\n"
                                "102 0 1 sched_wakeup_new first 7\n"
                                "200 1 7 sched_process_exit first 7\n"
                                "300 0 1 task_newtask second 7\n"
                                "400 1 7 tick\n");
    assert_rows(&trace, LIVES(7), "first 100 200; second 300 -");
    assert_rows(&trace, "SELECT ts, thread.name FROM event JOIN thread USING (utid) WHERE tid = 7",
                "200 first; 400 second");
    indexed_finish(&trace);
}

TEST(a_first_wakeup_starts_a_life_where_forks_are_not_recorded)
{
    struct indexed trace = play("100 0 1 sched_wakeup_new first 7\n"
                                "300 0 1 sched_wakeup_new second 7\n");
    assert_rows(&trace, LIVES(7), "first 100 300; second 300 -");
    indexed_finish(&trace);
}

TEST(a_child_that_seems_to_run_before_its_first_wakeup_has_one_life)
{
    struct indexed trace = play("100 0 1 task_newtask child 7\n"
                                "109 1 0 sched_switch idle 0 R child 7\n"
                                "110 0 1 sched_wakeup_new child 7\n");
    assert_rows(&trace, LIVES(7), "child 100 -");
    indexed_finish(&trace);
}

TEST(a_thread_lives_past_its_exit_until_its_last_switch)
{
    struct indexed trace = play("100 0 7 sched_process_exit job 7\n"
                                "150 0 7 tick\n"
                                "200 0 7 sched_switch job 7 Z idle 0\n");
    assert_rows(&trace, LIVES(7), "job - 200");
    indexed_finish(&trace);
}

TEST(a_last_switch_after_the_tid_is_reused_belongs_to_the_old_life)
{
    struct indexed trace = play("50 0 0 sched_switch idle 0 R old 7\n"
                                "100 0 7 sched_process_exit old 7\n"
                                "110 1 1 task_newtask new 7\n"
                                "115 0 7 tick\n"
                                "120 0 7 sched_switch old 7 X idle 0\n"
                                "130 1 1 sched_wakeup_new new 7\n"
                                "135 0 0 sched_switch idle 0 R new 7\n"
                                "140 0 7 tick\n");
    assert_rows(&trace, LIVES(7), "old - 120; new 110 -");
    assert_rows(&trace, "SELECT ts, thread.name FROM event JOIN thread USING (utid) WHERE tid = 7",
                "100 old; 115 old; 120 old; 140 new");
    assert_rows(&trace, PROBLEMS, "");
    indexed_finish(&trace);
}

TEST(a_late_free_neither_names_nor_ends_the_next_life)
{
    struct indexed trace = play("100 0 7 sched_switch old 7 X sh 1\n"
                                "200 0 1 task_newtask new 7\n"
                                "300 0 1 sched_process_free old 7\n"
                                "400 0 1 sched_process_free gone 8\n");
    assert_rows(&trace, LIVES(7), "old - 100; new 200 -");
    assert_rows(&trace, LIVES(8), "");
    indexed_finish(&trace);
}

TEST(a_dead_tid_under_another_name_is_a_new_life)
{
    struct indexed trace = play("100 0 7 sched_switch old 7 X idle 0\n"
                                "200 0 0 sched_switch idle 0 R new 7\n");
    assert_rows(&trace, LIVES(7), "old - 100; new 200 -");
    indexed_finish(&trace);
}

TEST(every_name_is_kept_with_its_time)
{
    struct indexed trace = play("100 0 1 task_newtask sh 7\n"
                                "200 1 7 sched_process_exec /usr/bin/a-very-long-program 7 7\n"
                                "300 1 7 task_rename a-very-long-pro worker 7\n"
                                "400 1 7 new:task_rename worker helper\n"
                                "500 0 1 sched_waking seen 7\n");
    assert_rows(&trace, NAMES(7), "100 sh; 200 a-very-long-pro; 300 worker; 400 helper; 500 seen");
    assert_rows(&trace, LIVES(7), "seen 100 -");
    indexed_finish(&trace);
}

TEST(another_cpu_cannot_undo_a_rename_just_after_it)
{
    struct indexed trace = play("100 0 7 task_rename old new 7\n"
                                "101 1 1 sched_waking old 7\n");
    assert_rows(&trace, LIVES(7), "new - -");
    indexed_finish(&trace);
}

TEST(a_saved_cmdline_names_only_a_thread_with_no_other_name)
{
    struct indexed unnamed = play_in((struct setting){.saved_tid = 7}, "100 0 7 tick\n");
    struct indexed named =
        play_in((struct setting){.saved_tid = 7}, "100 0 7 tick\n"
                                                  "200 0 1 sched_waking real 7\n");
    assert_rows(&unnamed, NAMES(7), "100 saved");
    assert_rows(&named, NAMES(7), "200 real");
    indexed_finish(&unnamed);
    indexed_finish(&named);
}

TEST(idle_is_one_thread_for_each_cpu)
{
    struct indexed trace = play("100 0 0 tick\n"
                                "200 1 0 tick\n"
                                "300 0 0 tick\n");
    assert_rows(&trace, "SELECT tid, name, is_idle FROM thread", "0 swapper/0 1; 0 swapper/1 1");
    indexed_finish(&trace);
}

TEST(clone_flags_tell_threads_from_processes)
{
    struct indexed trace = play("100 0 1 task_newtask sh 10\n"
                                "200 0 10 task_newtask sh 11 CLONE_THREAD\n"
                                "300 0 11 task_newtask sh 12\n"
                                "400 0 5 tick\n");
    assert_rows(&trace, PIDS, "1 -; 5 -; 10 10; 11 10; 12 12");
    assert_rows(&trace,
                "SELECT child.pid, parent.pid FROM process child JOIN process parent ON "
                "parent.upid = child.parent_upid",
                "12 10");
    indexed_finish(&trace);
}

TEST(a_process_ends_with_its_last_thread)
{
    struct indexed trace = play("100 0 1 task_newtask app 10\n"
                                "200 0 10 task_newtask app 11 CLONE_THREAD\n"
                                "300 0 10 sched_process_exit app 10\n"
                                "400 0 11 sched_process_exit app 11\n"
                                "500 0 1 task_newtask next 10\n");
    assert_rows(&trace, "SELECT pid, name, start_ts, end_ts FROM process",
                "10 app 100 400; 10 next 500 -");
    indexed_finish(&trace);
}

TEST(a_markers_pid_counts_once_its_leader_agrees)
{
    struct indexed trace = play("100 0 11 print I|10|early\n"
                                "200 0 10 print I|10|leader\n");
    assert_rows(&trace, PIDS, "10 10; 11 10");
    indexed_finish(&trace);
}

TEST(a_containers_pid_joins_no_threads)
{
    struct indexed trace = play("50 0 1 sched_waking systemd 1\n"
                                "100 0 500 print I|1|one\n"
                                "200 0 600 print I|1|other\n");
    assert_rows(&trace, PIDS, "1 -; 500 -; 600 -");
    indexed_finish(&trace);
}

TEST(a_name_shared_for_a_moment_gives_the_same_index_with_snapshots)
{
    struct indexed trace = play("100 0 11 print I|10|work\n"
                                "200 0 1 sched_waking app 10\n"
                                "300 0 1 sched_waking app 11\n"
                                "400 0 11 task_rename app other 11\n");
    assert_rows(&trace, PIDS, "1 -; 10 -; 11 -");
    indexed_finish(&trace);
}

#define UNTIL_THE_LEADER_DIES                     \
    "100 0 1 task_newtask app 10\n"               \
    "200 0 10 task_newtask app 11 CLONE_THREAD\n" \
    "250 1 0 sched_switch idle 0 R app 11\n"      \
    "300 0 10 sched_process_exit app 10\n"        \
    "310 0 10 sched_switch app 10 Z idle 0\n"

TEST(exec_from_a_non_leader_moves_it_to_the_leaders_tid)
{
    struct indexed trace =
        play(UNTIL_THE_LEADER_DIES "400 1 10 sched_process_exec /bin/next 10 11\n"
                                   "500 1 10 sched_switch next 10 S idle 0\n");
    assert_rows(&trace, LIVES(10), "app 100 310; next 400 -");
    assert_rows(&trace, LIVES(11), "app 200 400");
    assert_rows(&trace, PIDS, "1 -; 10 10; 10 10; 11 10");
    assert_rows(&trace, STATES(11), "250 150 Running 0");
    assert_rows(&trace, PROBLEMS, "");
    indexed_finish(&trace);
}

TEST(the_rename_of_a_non_leaders_exec_does_not_name_the_dead_leader)
{
    struct indexed trace =
        play(UNTIL_THE_LEADER_DIES "390 1 10 task_rename app next 10\n"
                                   "400 1 10 sched_process_exec /bin/next 10 11\n");
    assert_rows(&trace, LIVES(10), "app 100 310; next 390 -");
    assert_rows(&trace, "SELECT pid, name FROM process", "10 next");
    indexed_finish(&trace);
}

TEST(outside_the_kernel_a_thread_is_its_pid_and_tid)
{
    struct indexed trace =
        play_in((struct setting){.identity = IDENTITY_PAIR}, "100 - 0/5 thread one 1000\n"
                                                             "100 - 0/0x100000005 thread two -\n");
    assert_rows(&trace,
                "SELECT tid, pid, thread.name, uid, is_idle FROM thread JOIN process USING (upid)",
                "0 5 one 1000 0; 0 4294967301 two - 0");
    indexed_finish(&trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fork_starts_a_new_life_of_a_tid),
        cmocka_unit_test(a_first_wakeup_starts_a_life_where_forks_are_not_recorded),
        cmocka_unit_test(a_child_that_seems_to_run_before_its_first_wakeup_has_one_life),
        cmocka_unit_test(a_thread_lives_past_its_exit_until_its_last_switch),
        cmocka_unit_test(a_last_switch_after_the_tid_is_reused_belongs_to_the_old_life),
        cmocka_unit_test(a_late_free_neither_names_nor_ends_the_next_life),
        cmocka_unit_test(a_dead_tid_under_another_name_is_a_new_life),
        cmocka_unit_test(every_name_is_kept_with_its_time),
        cmocka_unit_test(another_cpu_cannot_undo_a_rename_just_after_it),
        cmocka_unit_test(a_saved_cmdline_names_only_a_thread_with_no_other_name),
        cmocka_unit_test(idle_is_one_thread_for_each_cpu),
        cmocka_unit_test(clone_flags_tell_threads_from_processes),
        cmocka_unit_test(a_process_ends_with_its_last_thread),
        cmocka_unit_test(a_markers_pid_counts_once_its_leader_agrees),
        cmocka_unit_test(a_containers_pid_joins_no_threads),
        cmocka_unit_test(a_name_shared_for_a_moment_gives_the_same_index_with_snapshots),
        cmocka_unit_test(exec_from_a_non_leader_moves_it_to_the_leaders_tid),
        cmocka_unit_test(the_rename_of_a_non_leaders_exec_does_not_name_the_dead_leader),
        cmocka_unit_test(outside_the_kernel_a_thread_is_its_pid_and_tid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
