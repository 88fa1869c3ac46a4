/* driver/jvm/sites.c: the two sides do not cut an operation into the same sites. Ours is a place in compiled code, and
 * the JVM's a whole stack; an intrinsic or a concatenation allocates in another frame there. So sites of one class are
 * gathered into groups, by ever looser likeness, and a group whose bytes agree is confirmed. */
#include "driver/jvm/sites.h"

#include <string.h>

/* Where the rows' totals agree, a group may be off by this share, since its sites were counted in fewer operations. */
#define SAMPLING_SHARE 0.02

typedef bool likeness(const esc_site_report *ours, const esc_jvm_site *real);

typedef struct {
    esc_result *result;
    const esc_jvm_run *run;
    size_t our_count, count; /* ours are numbered first, and then the JVM's */
    size_t *leader;          /* of each one's group, by union-find */
    bool *is_settled;
    double share;
} comparison;

static bool same_line(esc_place a, esc_place b) {
    return a.file && b.file && a.line == b.line && strcmp(basename(a.file), basename(b.file)) == 0;
}

static bool has_same_user_line(const esc_site_report *ours, const esc_jvm_site *real) {
    return same_line(ours->user_place, real->user_place);
}

static bool has_same_lines(const esc_site_report *ours, const esc_jvm_site *real) {
    return has_same_user_line(ours, real) && real->stack.count && same_line(ours->place, real->stack.at[0]);
}

/* A library's method that is not inlined has one site for all its callers, so we may not know the user's line. */
static bool has_same_maker(const esc_site_report *ours, const esc_jvm_site *real) {
    for (size_t i = 0; i < real->stack.count; i++) {
        if (same_line(ours->place, real->stack.at[i])) return true;
        for (size_t step = 0; !i && step < ours->path_count && ours->place.in_library; step++)
            if (real->stack.at[0].in_library && same_line(ours->path[step].place, real->stack.at[0])) return true;
        if (!real->stack.at[i].in_library) break;
    }
    return false;
}

static bool has_either(const esc_site_report *ours, const esc_jvm_site *real) {
    return has_same_user_line(ours, real) || has_same_maker(ours, real);
}

static size_t leader_of(const comparison *c, size_t site) {
    while (c->leader[site] != site) site = c->leader[site] = c->leader[c->leader[site]];
    return site;
}

static const esc_jvm_site *real_site(const comparison *c, size_t site) {
    return &c->run->sites.at[site - c->our_count];
}

static void gather(comparison *c, likeness *are_alike) {
    for (size_t i = 0; i < c->count; i++) c->leader[i] = i;
    for (size_t i = 0; i < c->our_count; i++) {
        const esc_site_report *ours = &c->result->sites.at[i].report;
        for (size_t j = c->our_count; !c->is_settled[i] && j < c->count; j++)
            if (!c->is_settled[j] && strcmp(ours->type, real_site(c, j)->type) == 0 && are_alike(ours, real_site(c, j)))
                c->leader[leader_of(c, j)] = leader_of(c, i);
    }
}

static esc_scalar number(double value) { return (esc_scalar){ESC_SCALAR_NUMBER, .number = value}; }

/* The JVM's bytes are shared as ours are. If we have none, the group's first site takes them. */
static void settle(comparison *c, size_t group, bool only_if_agreed) {
    double our_bytes = 0, real_bytes = 0;
    const esc_jvm_site *largest = NULL;
    for (size_t i = 0; i < c->count; i++) {
        if (leader_of(c, i) != group) continue;
        if (i < c->our_count) {
            our_bytes += c->result->sites.at[i].bytes_per_op;
            continue;
        }
        real_bytes += real_site(c, i)->bytes_per_op;
        if (!largest || real_site(c, i)->bytes_per_op > largest->bytes_per_op) largest = real_site(c, i);
    }
    bool agrees = fabs(our_bytes - real_bytes) <= fmax(ESC_JVM_TOLERANCE, c->share * real_bytes);
    if (only_if_agreed && (!agrees || !largest)) return;
    for (size_t i = 0; i < c->count; i++) {
        if (leader_of(c, i) != group) continue;
        c->is_settled[i] = true;
        if (i >= c->our_count) continue;
        esc_result_site *site = &c->result->sites.at[i];
        site->jvm_bytes_per_op = number(our_bytes > 0 ? real_bytes * (site->bytes_per_op / our_bytes)
                                        : i == group  ? real_bytes
                                                      : 0);
        site->is_confirmed = esc_scalar_bool(agrees);
        if (!agrees && real_bytes == 0) { /* there is nothing to fix */
            site->fixes.count = 0;
            site->advice = NULL;
        }
        /* The JVM's stack tells the user's line, where ours could only be guessed. */
        if (largest && site->report.place.in_library && !largest->user_place.in_library)
            site->report.user_place = largest->user_place;
    }
}

static void settle_groups(comparison *c, likeness *are_alike, bool only_if_agreed) {
    gather(c, are_alike);
    for (size_t i = 0; i < c->our_count; i++)
        if (!c->is_settled[i] && leader_of(c, i) == i) settle(c, i, only_if_agreed);
}

static void add_real_site(esc_result *result, size_t first_added, const esc_jvm_site *real) {
    esc_place place = real->stack.count ? real->stack.at[0] : real->user_place;
    for (esc_result_site *site = result->sites.at + first_added; site != result->sites.at + result->sites.count;
         site++) {
        if (strcmp(site->report.type, real->type) != 0 || !same_line(site->report.place, place) ||
            !same_line(site->report.user_place, real->user_place))
            continue;
        site->jvm_bytes_per_op.number += real->bytes_per_op;
        return;
    }
    const char *what = strchr(real->type, '[') ? "array" : strstr(real->type, "$$Lambda") ? "closure" : "object";
    const char *description = strcmp(what, "closure") == 0 ? "a lambda" : real->type;
    if (place.in_library && *place.function)
        description = esc_arena_format(&result->memory, "%s, made in %s", description, place.function);
    double ours = result->unsupported ? NAN : 0;
    esc_result_site site = {
        {place, real->user_place, real->type, what, "heap", .description = description}, ours, ours, NAN};
    if (*what != 'a') site.report.object_bytes = (uint64_t)llround(real->bytes_per_op / real->objects_per_op);
    site.jvm_bytes_per_op = number(real->bytes_per_op);
    site.is_confirmed = esc_scalar_bool(false);
    ESC_PUSH(&result->memory, result->sites, site);
}

bool esc_java_compare_sites(const esc_jvm_run *run, esc_result *result) {
    size_t count = result->sites.count + run->sites.count;
    comparison c = {result,
                    run,
                    result->sites.count,
                    count,
                    ESC_NEW(&result->memory, size_t, count),
                    ESC_NEW(&result->memory, bool, count),
                    result->jvm.agrees.integer ? SAMPLING_SHARE : 0};
    settle_groups(&c, has_same_lines, true);
    settle_groups(&c, has_same_user_line, true);
    settle_groups(&c, has_same_maker, true);
    settle_groups(&c, has_either, true);
    settle_groups(&c, has_same_user_line, false);
    for (size_t i = c.our_count; i < count; i++)
        if (!c.is_settled[i]) add_real_site(result, c.our_count, real_site(&c, i));

    bool has_doubt = false;
    for (size_t i = 0; i < result->sites.count; i++) {
        const esc_result_site *site = &result->sites.at[i];
        has_doubt |=
            !site->is_confirmed.integer && (i < c.our_count || site->jvm_bytes_per_op.number > ESC_JVM_TOLERANCE);
    }
    return has_doubt;
}
