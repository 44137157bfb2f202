#include "loaders/ftrace_text/events.h"

#include "base/scan.h"

enum {
    MAX_NAMED_TASKS = 1 << 20
};

void events_init(struct events *events, struct sink *sink, bool describes)
{
    *events =
        (struct events){.sink = sink,
                        .header = {.sink = sink, .describes = describes},
                        .last_type = NO_ID,
                        .switch_cpu = NO_ID,
                        .parser = event_parser_create(sink),
                        .record_queue = {.sink = sink},
                        .calls = {.record_queue = &events->record_queue, .builder = {.sink = sink}},
                        .stack = {.builder = {.sink = sink}}};
}

/* The column has the name that the tid had when the trace was printed, so it is the last resort. */
static void suggest_name(struct events *events, int64_t tid, struct text task)
{
    if (tid <= 0 || map_get(&events->named, (uint64_t)tid) != NO_ID || !task.size ||
        text_is(task, "<...>") || events->named.count >= MAX_NAMED_TASKS)
        return;
    map_put(&events->named, (uint64_t)tid, 0);
    events->sink->suggest_name(events->sink, tid, task);
}

static void count_event(struct events *events, const struct columns *columns,
                        const struct record *record)
{
    if (events->count++ == 0) {
        events->header.base = columns->base;
        text_header_describe(&events->header);
        if (columns->base == TIME_MISSING)
            report_note(events->sink, "made_up_times",
                        "the function graph has no times, so they are made up from its durations; "
                        "set the option funcgraph-abstime to keep them");
    }
    suggest_name(events, columns->tid, columns->task);
    if (events->calls.stacks.count)
        calls_note_thread(&events->calls, record);
    cpus_reach(&events->cpus, record, &events->record_queue);
}

/* A lone word is a function's name among others of its kind, and else the start of an event's. */
static bool is_cut_name(const struct events *events, struct text text, const struct record *record)
{
    return !memchr(text.data, ' ', text.size) && !scan_suffix(&text, TEXT(")")) &&
           !scan_suffix(&text, TEXT(":")) && record->event.type != events->last_type;
}

static enum line_verdict read_event(struct events *events, const struct columns *columns,
                                    struct record record, struct text text, bool in_graph,
                                    bool may_be_cut)
{
    if (stack_trace_begin(&events->stack, &record, text)) {
        count_event(events, columns, &record);
        return LINE_EVENT;
    }
    if (!in_graph && text.size == 0)
        return LINE_BAD;
    bool is_known = in_graph ? event_parse_comment(events->parser, text, &record)
                    : columns->device.size
                        ? event_parse_block_line(events->parser, columns->device, text, &record)
                        : event_parse_line(events->parser, text, &record);
    if (may_be_cut && (!is_known || (!in_graph && is_cut_name(events, text, &record))))
        return LINE_BAD;
    events->last_type = record.event.type;
    count_event(events, columns, &record);
    text_header_observe(&events->header, columns, text);
    record_queue_put(&events->record_queue, &record);
    return is_known ? LINE_EVENT : LINE_ODD_EVENT;
}

static enum line_verdict read_call(struct events *events, const struct columns *columns,
                                   struct record record, const struct graph_line *graph)
{
    count_event(events, columns, &record);
    calls_add(&events->calls, graph, record, columns->base != TIME_MISSING);
    return LINE_EVENT;
}

/* Calls need a thread, so one that is never named gets a number that no real one has. */
static int64_t unknown_thread(struct events *events, cpu_id cpu)
{
    int64_t tid = cpu == NO_ID ? -1 : -2 - (int64_t)cpu;
    events->sink->suggest_name(events->sink, tid, TEXT("(unknown)"));
    report_note(events->sink, "unknown_thread",
                "the function graph does not say who ran on a CPU, so the thread has a negative "
                "tid; set the option funcgraph-proc to keep it");
    return tid;
}

static enum line_verdict read_graph_line(struct events *events, struct columns columns,
                                         const struct graph_line *graph, bool may_be_cut)
{
    if (graph->step == GRAPH_SWITCH) {
        suggest_name(events, columns.tid, columns.task);
        suggest_name(events, graph->next_tid, graph->text);
        if (events->lacks_cpus_and_threads && events->switch_cpu != NO_ID &&
            events->switch_cpu != columns.cpu)
            report_note(
                events->sink, "unknown_thread",
                "the function graph has several CPUs, and its lines name neither CPU nor thread, "
                "so calls may be on the wrong thread; set the options context-info and "
                "funcgraph-proc");
        events->switch_cpu = columns.cpu;
        cpus_find(&events->cpus, 0, columns.cpu)->tid = graph->next_tid;
        cpus_find(&events->cpus, 0, NO_ID)->tid = graph->next_tid;
    }
    if (graph->step == GRAPH_SWITCH || graph->step == GRAPH_ARROW)
        return LINE_NO_EVENT;
    if (columns.tid == NO_NUMBER) {
        events->lacks_cpus_and_threads = columns.cpu == NO_ID;
        struct text_cpu *cpu = cpus_find(&events->cpus, 0, columns.cpu);
        if (cpu->tid == NO_NUMBER && events->may_wait)
            return LINE_THREADLESS;
        if (cpu->tid == NO_NUMBER)
            cpu->tid = unknown_thread(events, columns.cpu);
        columns.tid = cpu->tid;
    }
    columns.ts = nanos_add(columns.ts, events->shift);
    struct record record = columns_record(&columns, events->header.main_buffer);
    if (columns.base == TIME_MISSING)
        calls_make_up_time(&events->calls, graph, &record);
    return graph->step == GRAPH_COMMENT
               ? read_event(events, &columns, record, graph->text, true, may_be_cut)
               : read_call(events, &columns, record, graph);
}

/* "root@board:~# ls" or "[me@board ~]$ ls". */
static bool is_prompt(struct text line)
{
    struct text start = line;
    if (!SCAN(&line, "[") || !scan_past(&line, "]"))
        line = start;
    struct text word = scan_word(&line);
    return scan_suffix(&word, TEXT("$")) || scan_suffix(&word, TEXT("#")) ||
           scan_suffix(&start, TEXT("$")) || scan_suffix(&start, TEXT("#"));
}

/* What stands around a switch in a function graph, or what a tool, a shell or a writer adds. */
static bool is_ornament(struct text line)
{
    return SCAN(&line, "#") || SCAN(&line, "--------") || SCAN(&line, "(Overruns: ") ||
           SCAN(&line, "^C") || SCAN(&line, "```") || text_is(line, "TRACE:") ||
           scan_suffix(&line, TEXT(" is empty")) || is_prompt(line);
}

static enum line_verdict read_other(struct events *events, struct text line)
{
    struct gap_line gap;
    if (gap_line_parse(line, &gap)) {
        cpus_lose(&events->cpus, text_header_buffer(&events->header, gap.instance), gap);
        events->calls.gaps++;
        return LINE_HEADER;
    }
    if (report_extras_read(&events->extras, line))
        return LINE_NO_EVENT;
    bool starts = text_header_starts_at(line);
    if (starts)
        events->dump = DUMP_NONE;
    if (process_dump_read(&events->dump, line, events->sink))
        return LINE_NO_EVENT;
    if (starts || scan_peek(line) == '#')
        text_header_read(&events->header, line);
    return starts ? LINE_HEADER : is_ornament(line) ? LINE_NO_EVENT : LINE_BAD;
}

enum line_verdict events_read(struct events *events, struct text line, bool may_be_cut)
{
    if (stack_trace_add(&events->stack, line))
        return LINE_NO_EVENT;
    stack_trace_end(&events->stack, &events->record_queue);
    struct columns columns;
    struct graph_line graph;
    if (take_columns(&line, &columns)) {
        /* Systrace and Perfetto's converter add this at time 0, far from all that was recorded. */
        if (columns.ts == 0 && text_contains(line, TEXT("trace_event_clock_sync: parent_ts=0")))
            return LINE_NO_EVENT;
        report_extras_strip(&events->extras, &line);
        columns.ts = nanos_add(columns.ts, events->shift);
        struct record record =
            columns_record(&columns, text_header_buffer(&events->header, columns.instance));
        return graph_event_parse(line, &graph)
                   ? read_call(events, &columns, record, &graph)
                   : read_event(events, &columns, record, line, false, may_be_cut);
    }
    /* With no columns at all, only the header tells a function graph from a program. */
    if (graph_line_parse(line, &columns, &graph) &&
        (events->header.is_graph || columns.cpu != NO_ID || memchr(line.data, '|', line.size)))
        return read_graph_line(events, columns, &graph, may_be_cut);
    return read_other(events, text_trim(line));
}

void events_look_ahead(struct events *events, struct text line)
{
    struct columns columns;
    struct graph_line graph;
    if (!graph_line_parse(line, &columns, &graph))
        return;
    if (graph.step == GRAPH_COMMENT && SCAN(&graph.text, "sched_switch: ") &&
        scan_past(&graph.text, " prev_pid="))
        scan_count(&graph.text, &columns.tid);
    const cpu_id cpus[] = {columns.cpu, NO_ID};
    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        struct text_cpu *cpu = cpus_find(&events->cpus, 0, cpus[i]);
        cpu->tid = cpu->tid == NO_NUMBER ? columns.tid : cpu->tid;
    }
}

void events_finish(struct events *events)
{
    stack_trace_end(&events->stack, &events->record_queue);
    record_queue_finish(&events->record_queue);
    text_header_describe(&events->header);
    text_header_finish(&events->header);
    event_parser_destroy(events->parser);
    calls_finish(&events->calls);
    cpus_finish(&events->cpus);
    stack_trace_finish(&events->stack);
    map_finish(&events->named);
}
