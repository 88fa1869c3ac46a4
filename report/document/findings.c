#include "report/document/findings.h"

#include "report/document/document.h"

#include <string.h>

#define MUCH_STOPPED_PERCENT 25.0

static esc_figure bytes(double count) { return esc_text_figure(count, ESC_UNIT_BYTES); }

static esc_figure length(double ns) { return esc_text_figure(ns, ESC_UNIT_NS); }

/* A unit is used from two of it upwards. */
static esc_figure span(double s) {
    enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
    esc_figure figure = length(s * 1e9);
    if (s >= 2 * MINUTE) snprintf(figure.text, sizeof figure.text, "%.0f minutes", s / MINUTE);
    if (s >= 2 * HOUR) snprintf(figure.text, sizeof figure.text, "%.1f hours", s / HOUR);
    if (s >= 2 * DAY) snprintf(figure.text, sizeof figure.text, "%.1f days", s / DAY);
    return figure;
}

/* Takes over `evidence`. */
static json_t *add_finding(json_t *log, const char *code, json_t *evidence, const char *advice, const char *file,
                           int64_t line) {
    json_t *finding =
        json_pack("{ss so sI}", "code", code, "text",
                  esc_text_jsonf("%s\nTry: %s", json_string_value(evidence), advice), "line", (json_int_t)line);
    json_t *name = esc_text_json(file);
    if (!json_equal(name, esc_json_at(log, "file"))) json_object_set(finding, "file", name);
    json_decref(name);
    json_decref(evidence);
    esc_json_push(log, "findings", finding);
    return finding;
}

/* ---- Advice, which differs between runtimes ---- */

typedef enum { JVM, DOTNET, GO, NODE, ESCAPEMENT, RUNTIMES } runtime;

static runtime runtime_of(const esc_log_summary *summary) {
    static const char *const hotspot[] = {"Serial", "Parallel", "G1", "CMS", "Shenandoah", "ZGC", "Epsilon"};
    if (strcmp(summary->format, "nettrace") == 0) return DOTNET;
    if (strcmp(summary->format, "go-gctrace") == 0) return GO;
    if (strcmp(summary->format, "v8-trace-gc") == 0) return NODE;
    for (size_t i = 0; i < ESC_COUNT(hotspot); i++)
        if (!summary->collector || strstr(summary->collector, hotspot[i])) return JVM;
    return ESCAPEMENT;
}

/* Where a runtime has none of its own, the JVM's holds, or the trouble cannot occur. */
typedef const char *advice[RUNTIMES];

static const char *advice_for(const advice choices, runtime which) {
    return choices[which] ? choices[which] : choices[JVM];
}

static const advice for_a_leak = {
    [JVM] = "run `jcmd PID GC.class_histogram` twice, a while apart, and see which classes grew.",
    [DOTNET] = "run `dotnet-gcdump collect` twice, a while apart, and see which types grew.",
    [GO] = "take two heap profiles, a while apart, and compare them with `go tool pprof -diff_base`.",
    [NODE] = "take two heap snapshots, a while apart, with --heapsnapshot-signal, and compare them.",
    [ESCAPEMENT] = "see with `escapement explain` which objects are stored in statics or in the case's state.",
};

static const advice for_a_full_heap = {
    [JVM] = "raise -Xmx, or find what fills the heap with `jcmd PID GC.class_histogram`.",
    [DOTNET] = "raise the memory limit, or find what fills the heap with `dotnet-gcdump collect`.",
    [NODE] = "raise --max-old-space-size, or find what fills the heap in a heap snapshot.",
    [ESCAPEMENT] = "raise --heap, or keep less.",
};

static const advice for_much_stopped = {
    [JVM] = "give the heap more room with -Xmx, or allocate less. The table of causes shows where the time goes.",
    [DOTNET] = "allocate less, or collect less often with a larger DOTNET_GCgen0size.",
    [GO] = "allocate less, or collect less often with a larger GOGC.",
    [NODE] = "allocate less, or collect less often with a larger --max-semi-space-size.",
    [ESCAPEMENT] = "allocate less, or collect less often with a larger --nursery.",
};

static const advice for_long_pauses = {
    [JVM] = "keep less alive, or move to a concurrent collector such as -XX:+UseZGC.",
    [DOTNET] = "keep less alive, and see that DOTNET_gcConcurrent is not 0.",
    [GO] = "check for swapping and CPU limits, as Go's pauses do little work of their own.",
    [NODE] = "keep less alive, or split it between processes.",
    [ESCAPEMENT] = "keep less alive, or use --gc incremental.",
};

static const advice for_safepoints = {
    "if the time goes on reaching them, -XX:+SafepointTimeout -XX:SafepointTimeoutDelay=50 names the late threads; "
    "long counted loops, big array copies and swapping are the usual causes. Otherwise, find who asks for that "
    "operation."};

static const advice for_stalls = {
    "give the collector more room with -Xmx or more threads with -XX:ConcGCThreads, or allocate less."};

static const advice for_evacuation = {
    "raise -Xmx. Under G1, a larger -XX:G1ReservePercent keeps more room for survivors; under CMS, a lower "
    "-XX:CMSInitiatingOccupancyFraction frees the old generation sooner."};

static const advice for_starvation = {
    "check the container's CPU limit, other load on the machine, swapping, and a slow disk under the log."};

static const advice for_humongous = {
    [JVM] = "reuse or split the large arrays, or raise -XX:G1HeapRegionSize to over twice their size.",
};

static const advice for_metaspace = {
    "if they come only at the start, raise -XX:MetaspaceSize. If they go on, classes are piling up: see "
    "`jcmd PID VM.classloader_stats`."};

static const advice for_explicit = {
    [JVM] = "remove the call, or pass -XX:+DisableExplicitGC; direct buffers rely on it, so with those prefer "
            "-XX:+ExplicitGCInvokesConcurrent.",
    [DOTNET] = "remove the call to GC.Collect().",
    [GO] = "remove the call to runtime.GC() or debug.FreeOSMemory().",
    [NODE] = "remove the call to gc().",
    [ESCAPEMENT] = "remove the call to vm.collect().",
};

static const advice for_dropped = {
    [JVM] = "raise -XX:AsyncLogBufferSize, or log less.",
    [DOTNET] = "raise DOTNET_EventPipeCircularMB, or trace less.",
};

/* ---- Symptoms ---- */

static const struct {
    const char *code, *headline, *one, *many;
    const advice *advice;
} symptoms[ESC_SYMPTOMS] = {
    [ESC_FUTILE_FULL_GC] = {"futile_full_gc", "The heap is full, and collecting it frees almost nothing", "",
                            "full collections in a row each freed under a tenth", &for_a_full_heap},
    [ESC_SLOW_SAFEPOINTS] = {"slow_safepoints", "The program stood still for longer than its pauses show",
                             "slow safepoint", "slow safepoints", &for_safepoints},
    [ESC_ALLOCATION_STALLS] = {"allocation_stalls", "Threads waited for memory, as the collector fell behind",
                               "allocation stall", "allocation stalls", &for_stalls},
    [ESC_ALLOCATION_PACING] = {"allocation_pacing", "Threads were slowed down, so that the collector could keep up",
                               "cycle's worth of pacing", "cycles' worth of pacing", &for_stalls},
    [ESC_EVACUATION_FAILURE] = {"evacuation_failure",
                                "The collector ran out of room for the objects that it was moving",
                                "evacuation failure", "evacuation failures", &for_evacuation},
    [ESC_DEGENERATED_GC] = {"degenerated_gc", "Memory ran out during a concurrent cycle, which had to end in a pause",
                            "degenerated collection", "degenerated collections", &for_stalls},
    [ESC_LONG_PAUSES] = {"long_pauses", "The program was paused for a second or more at a time", "pause", "pauses",
                         &for_long_pauses},
    [ESC_CPU_STARVED] = {"cpu_starved", "The collector was kept waiting for a CPU",
                         "pause lasted far longer than its CPU time", "pauses lasted far longer than their CPU time",
                         &for_starvation},
    [ESC_HUMONGOUS] = {"humongous", "Humongous allocations set off collections", "collection", "collections",
                       &for_humongous},
    [ESC_METASPACE] = {"metaspace", "Class metadata (metaspace), not the heap, set off collections", "collection",
                       "collections", &for_metaspace},
    [ESC_EXPLICIT_GC] = {"explicit_gc", "The program asked for collections itself", "collection", "collections",
                         &for_explicit},
    [ESC_LINES_DROPPED] = {"lines_dropped", "The runtime dropped part of this log, so every figure may be too low",
                           "message", "messages", &for_dropped},
};

/* What the worst event shows, as the end of a sentence. */
static json_t *detail_of(esc_symptom symptom, const esc_kept_event *worst) {
    const esc_log_event *told = &worst->told;
    if (symptom == ESC_FUTILE_FULL_GC)
        return esc_text_jsonf(", and left %s of %s", bytes((double)told->event.after_bytes).text,
                              bytes((double)told->event.before_bytes).text);
    if (symptom == ESC_CPU_STARVED)
        return esc_text_jsonf(", with %s of CPU time",
                              esc_text_figure(esc_ms(told->user_ns) + esc_ms(told->system_ns), ESC_UNIT_MS).text);
    if (symptom == ESC_SLOW_SAFEPOINTS && told->reach_ns > told->event.pause_ns / 2)
        return esc_text_jsonf(", of which %s went on reaching it", length((double)told->reach_ns).text);
    if (!*worst->cause) return json_string("");
    return esc_text_jsonf(symptom == ESC_ALLOCATION_STALLS ? ", in the thread %s" : " (%s)", worst->cause);
}

static void add_symptom(json_t *log, esc_symptom symptom, const esc_evidence *evidence, runtime which) {
    const esc_log_event *worst = &evidence->worst.told;
    json_t *detail = detail_of(symptom, &evidence->worst);
    char times[128] = "";
    if (evidence->total_ns > 0 && evidence->count > 1)
        snprintf(times, sizeof times, ", %s in all. The longest took %s", length(evidence->total_ns).text,
                 length((double)worst->event.pause_ns).text);
    else if (evidence->total_ns > 0)
        snprintf(times, sizeof times, ". It took %s", length(evidence->total_ns).text);
    json_t *text = esc_text_jsonf(
        "%s: %s %s%s%s.", symptoms[symptom].headline, esc_text_figure(evidence->count, ESC_UNIT_COUNT).text,
        evidence->count == 1 ? symptoms[symptom].one : symptoms[symptom].many, times, json_string_value(detail));
    json_decref(detail);
    json_t *finding = add_finding(log, symptoms[symptom].code, text, advice_for(*symptoms[symptom].advice, which),
                                  worst->file, worst->line);
    json_object_set_new(finding, "count", esc_json_exact(evidence->count));
}

static void add_time_stopped(json_t *log, const esc_log_summary *summary, const esc_review *review) {
    double elapsed_ms = summary->pauses.elapsed_ms;
    double percent = summary->pauses.paused_percent + review->symptoms.unpaused_stop_ns / 1e4 / elapsed_ms;
    bool is_safepoints = percent > 2 * summary->pauses.paused_percent;
    if (!(percent >= MUCH_STOPPED_PERCENT && elapsed_ms >= 1000) || !review->worst_count) return;
    add_finding(log, "time_stopped",
                esc_text_jsonf("The program stood still for %s of %s, mostly %s.",
                               esc_text_figure(fmin(100, percent), ESC_UNIT_PERCENT).text, span(elapsed_ms / 1000).text,
                               is_safepoints ? "at safepoints, outside its pauses" : "in pauses"),
                is_safepoints
                    ? "see which operations the lines of -Xlog:safepoint name, and how long reaching them took."
                    : advice_for(for_much_stopped, runtime_of(summary)),
                review->worst[0].told.file, review->worst[0].told.line);
}

/* ---- Leaks ---- */

static json_t *time_left(const esc_leak *leak) {
    if (leak->left_s == 0) return json_string("The heap is full: there is no time left.");
    if (isnan(leak->left_s)) return json_string("The log gives no limit for the heap, so the time left is unknown.");
    return esc_text_jsonf(
        leak->limit_is_stated
            ? "At that rate, at most %s are left until it reaches the heap's limit of %s."
            : "At that rate, about %s are left until it fills the heap's %s, unless the heap can grow.",
        span(leak->left_s).text, bytes(leak->limit_bytes).text);
}

static void add_leak(json_t *log, const esc_leak *leak, runtime which) {
    json_t *left = time_left(leak);
    json_t *text = esc_text_jsonf(
        "Memory seems to leak at %s: what the old collections leave rose from about %s to %s in "
        "%s, and has not levelled off. %s",
        esc_text_figure(leak->bytes_per_s, ESC_UNIT_BYTES_PER_S).text, bytes(leak->first.value).text,
        bytes(leak->last.value).text, span(leak->last.time_s - leak->first.time_s).text, json_string_value(left));
    json_decref(left);
    json_t *finding = add_finding(log, "leak", text, advice_for(for_a_leak, which), leak->last.file, leak->last.line);
    json_object_set_new(finding, "bytes_per_s", esc_json_rounded(leak->bytes_per_s));
    json_object_set_new(finding, "seconds_left", esc_json_rounded(leak->left_s));
}

static json_t *leak_check_text(const esc_leak *leak) {
#define CANNOT_TELL "Cannot tell whether memory leaks: "
    esc_figure rate = esc_text_figure(leak->bytes_per_s, ESC_UNIT_BYTES_PER_S);
    switch (leak->course) {
    case ESC_HEAP_NO_SIZES: return json_string(CANNOT_TELL "the log has no collection with heap sizes.");
    case ESC_HEAP_NO_CLOCK: return json_string(CANNOT_TELL "the log has no time stamps from one clock.");
    case ESC_HEAP_TOO_SHORT:
        return esc_text_jsonf(CANNOT_TELL "the log is too short, with under %d s of collections.", ESC_LEAK_LEAST_S);
    case ESC_HEAP_TOO_FEW: return json_string(CANNOT_TELL "the log has too few collections.");
    case ESC_HEAP_UNCOLLECTED:
        return esc_text_jsonf(CANNOT_TELL "the heap grows by %s, but too few collections of the old generation (%zu) "
                                          "show how much of that is garbage. Log for longer.",
                              rate.text, leak->troughs);
    case ESC_HEAP_UNCLEAR:
        return json_string(CANNOT_TELL "what collections leave is neither steady nor clearly rising. Log for longer.");
    case ESC_HEAP_FULL: return json_string(CANNOT_TELL "the heap ends full, but the log does not show it filling.");
    case ESC_HEAP_STEADY:
        return esc_text_jsonf("What collections leave has no upward trend, and ends at about %s.",
                              bytes(leak->last.value).text);
    default: return json_null();
    }
#undef CANNOT_TELL
}

void esc_findings_write(const esc_log_summary *summary, const esc_review *review, json_t *log) {
    const esc_leak *leak = &review->leak;
    runtime which = runtime_of(summary);
    json_object_set_new(log, "findings", json_array());
    if (leak->course == ESC_HEAP_LEAKS) add_leak(log, leak, which);
    for (esc_symptom symptom = 0; symptom < ESC_SYMPTOMS; symptom++) {
        const esc_evidence *evidence = esc_symptoms_evidence(&review->symptoms, symptom);
        if (evidence) add_symptom(log, symptom, evidence, which);
    }
    add_time_stopped(log, summary, review);
    const char *verdict = leak->course == ESC_HEAP_LEAKS    ? "leak"
                          : leak->course == ESC_HEAP_STEADY ? "steady"
                                                            : "unknown";
    json_object_set_new(log, "leak_check", json_pack("{ss so}", "verdict", verdict, "text", leak_check_text(leak)));
}
