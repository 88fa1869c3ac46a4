/* vm/model.c: the models. docs/models.md gives the real runtime's rule behind each figure. */
#include "vm/model.h"

#include "base/arena.h"

#include <string.h>

/* clang-format off */
/* JDK 25 keeps the slow path of G1's write barrier out of line, where it does not count. */
#define HOTSPOT(barrier_bytes) \
    .language = "Java", .has_warm_library = true, .fuses_builders = true, .leaves_out_cold_paths = true, \
    .tiers = {.calls = 5000, .least_calls = 600, .with_turns = 15000, .loop_turns = 100000, \
              .unprofiled_calls = 200}, \
    .inlining = {.trivial_bytes = 6, .cool_bytes = 35, .hot_bytes = 325, .hot_frequency = 0.25, \
                 .rare_frequency = 0.0085, .total_bytes = 8000, .depth = 16, .recursion = 1, \
                 .compiled_bytes = 2500, .favours_factories = true, \
                 .machine = {.instruction = 4, .call = 16, .allocation = 120, .reference_store = (barrier_bytes)}, \
                 .ignores_slow_paths = true, .forces_at_any_depth = true, .inlines_finally = true}, \
    .budget = {.predicates = true}, \
    .guessing = {.exhaustive_classes = 2, .likely_classes = 1, .interface_share = 0.9, .function_share = 0.9, \
                 .from_hierarchy = true}

#define LOOP_WEIGHTS .call_weight = 250, .allocation_weight = 40, .barrier_weight = 20

#define HOTSPOT_SCALARS .enabled = true, .array_length = 64, .fields = 512, .unrolled_turns = 65, \
                        .unrolled_weight = 240, LOOP_WEIGHTS, .checked_turns = 3, .copied_elements = 8, \
                        .one_object_a_field = true, .drops_unused = true, .unused_bytes = 400, \
                        .knows_autoboxes = true

#define JDK_25 HOTSPOT(90), .release = 25, .scalars = {HOTSPOT_SCALARS, .merges = ESC_MERGE_READ_ONLY}, \
               .stack = {.held_by_objects = true, .held_by_structs = true}

#define DOTNET \
    .layout = &esc_layout_net, .language = "C#", .delegate_bytes = 64, \
    .keeps_gaps_in_bases = true, .keeps_struct_order = true, .strings = {22, 2}, \
    .has_csharp_generators = true, .has_interpolation = true, \
    .tiers = {.calls = 60, .delay_ticks = 20000, .loop_turns = 10000, .turns_per_call = true}, \
    .scalars = {.enabled = true, .only_stack_objects = true, .merges = ESC_MERGE_ANY, .array_length = 16, \
                .fields = 64, .drops_unboxed = true}

#define DOTNET_INLINING .trivial_bytes = 16, .cool_bytes = 64, .hot_frequency = 0.25, \
                        .total_bytes = 8000, .depth = 20, .loops_need_heat = true, .refuses_static_structs = true, \
                        .costs = {.call = 8, .struct_call = 14, .static_read = 16, .static_write = 12, \
                                  .new_array = 15, .element_store = 9, .array_walk = 51, .most_with_loop = 50, \
                                  .most_bytes = 400}

#define OLDER_DOTNET_INLINING DOTNET_INLINING, .hot_bytes = 400, .rare_frequency = 0.01, \
                              .skips_straight_code = true, .forgets_result_class = true

#define DOTNET_GUESSING .likely_classes = 1, .interface_share = 0.25, .function_share = 0.3

static const esc_model models[] = {
    {"native", &esc_layout_native, .strings = {16, 1},
     .release = 1000, .leaves_out_cold_paths = true, .keeps_harmless_paths = true,
     .tiers = {.calls = 1000, .least_calls = 2, .with_turns = 4000, .loop_turns = 20000},
     .inlining = {.trivial_bytes = 40, .cool_bytes = 120, .hot_bytes = 600, .hot_frequency = 0.1,
                  .rare_frequency = 0.001, .total_bytes = 12000, .depth = 40, .recursion = 1,
                  .favours_factories = true, .follows_fresh = true, .fresh_factor = 3, .fresh_recursion = 12,
                  .inlines_finally = true},
     .budget = {.freeing_size = 3000, .object_size = 800, .plain_size = 400, .most_heat = 16,
                .plain_callee_size = 200, .cheap_size = 40, .tiny_loop_size = 50, .recursive_size = 200, .discarded_size = 6000,
                .predicates = true, .selected_likelihood = 0.2F},
     .guessing = {.exhaustive_classes = 4, .likely_classes = 2, .interface_share = 0.3, .function_share = 0.3,
                  .wide_size = 400, .from_hierarchy = true, .from_targets = true, .split_size = 600},
     .scalars = {.enabled = true, .feeds_inlining = true, .partial = true, .cycles = true, .unwraps = true,
                 .merges = ESC_MERGE_ANY, .array_length = 64, .fields = 512, .unrolled_turns = 17,
                 .unrolled_weight = 6000, LOOP_WEIGHTS},
     .stack = {.objects = true, .arrays = true, .delegates = true, .variable_arrays = true, .in_loops = true,
               .held_by_objects = true, .held_by_structs = true, .summaries = true,
               .object_bytes = 4096, .uncounted_bytes = 16, .frame_bytes = 48 * 1024}},
    {"jdk21", &esc_layout_jdk, HOTSPOT(170), .release = 21, .compiles_handlers = true,
     .scalars = {HOTSPOT_SCALARS, .pins_volatile = true},
     .stack = {.held_by_objects = true, .held_by_structs = true}},
    {"jdk25", &esc_layout_jdk, JDK_25},
    {"jdk25-compact", &esc_layout_jdk_compact, JDK_25},
    {"net8", DOTNET, .release = 8, .inlining = {OLDER_DOTNET_INLINING}, .guessing = {DOTNET_GUESSING}},
    {"net9", DOTNET, .release = 9, .inlining = {OLDER_DOTNET_INLINING}, .guessing = {DOTNET_GUESSING},
     .stack = {.objects = true, .object_bytes = 8192, .uncounted_bytes = 8, .frame_bytes = 1 << 20}},
    {"net10", DOTNET, .release = 10,
     .inlining = {DOTNET_INLINING, .hot_bytes = 1024, .rare_frequency = 0.001, .inlines_finally = true},
     .guessing = {DOTNET_GUESSING, .split_size = 120, .splits_only_enumerators = true, .split_frequency = 0.375},
     .stack = {.objects = true, .arrays = true, .delegates = true, .held_by_structs = true,
               .structs_as_a_whole = true, .object_bytes = 528, .uncounted_bytes = 8, .frame_bytes = 1 << 20}},
};
/* clang-format on */

const char *const esc_tier_names[] = {"auto", "interpret", "baseline", "optimize", NULL};

const char *esc_model_name(size_t index) { return index < ESC_COUNT(models) ? models[index].name : NULL; }

const char *esc_model_latest(const esc_model *model) {
    const esc_model *latest = model;
    for (const esc_model *other = models; model->language && other < models + ESC_COUNT(models); other++)
        if (other->layout == model->layout && other->release > latest->release) latest = other;
    return latest == model ? NULL : latest->name;
}

static void apply_switches(const esc_vm_options *options, esc_model *model) {
    bool no_analysis = options->no_escape_analysis || options->tier == ESC_TIER_BASELINE;
    model->is_switched_off =
        no_analysis || (model->scalars.only_stack_objects
                            ? options->no_stack_alloc && model->stack.objects
                            : options->no_scalar_replacement || (options->no_stack_alloc && model->stack.objects));
    if (no_analysis) model->scalars = (esc_scalar_rules){0};
    if (options->no_scalar_replacement) model->scalars.enabled = false;
    if (no_analysis || options->no_stack_alloc)
        model->stack.objects = model->stack.arrays = model->stack.delegates = false;
    if (options->stack_limit_bytes >= 0) {
        model->stack.object_bytes = (uint64_t)options->stack_limit_bytes;
        model->stack.frame_bytes = 1 << 20;
    }
    if (options->tier == ESC_TIER_BASELINE) {
        model->guessing = (esc_guess_rules){0};
        model->inlining.hot_bytes = model->inlining.cool_bytes;
    }
    if (options->no_inline) model->inlining.depth = 0;
}

esc_status esc_model_choose(const esc_vm_options *options, esc_model *model, esc_error *err) {
    for (size_t i = 0; i < ESC_COUNT(models); i++) {
        if (options->model && strcmp(models[i].name, options->model) != 0) continue;
        *model = models[i];
        apply_switches(options, model);
        return ESC_OK;
    }
    esc_fail(err, ESC_E_INPUT, "unknown model '%s': choose from", options->model);
    for (size_t i = 0; i < ESC_COUNT(models); i++) esc_error_append(err, "%s %s", i ? "," : "", models[i].name);
    return ESC_E_INPUT;
}
