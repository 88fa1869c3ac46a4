/* vm/survey.h: the sites and the ways of gc/census.h, in the names of the user's program. */
#ifndef ESC_VM_SURVEY_H
#define ESC_VM_SURVEY_H

#include "gc/census.h"
#include "vm/vm.h"

typedef struct esc_survey esc_survey;

/* `code` is any function that has been prepared in the runtime. Close the survey before that. */
esc_survey *esc_survey_open(esc_function *code);
void esc_survey_close(esc_survey *survey);
/* Ways start from this value, by this name, before they start from the statics. */
void esc_survey_name_value(esc_survey *survey, const esc_value *value, const char *name);
esc_ways *esc_survey_ways(esc_survey *survey);

/* What is known of a cohort's site without its counts. `site` may be NULL. */
esc_site_report esc_survey_site(esc_survey *survey, const void *site);
/* As in "state.rooms[].listeners[] -> closure at line 97 -> session". A collection's own fields are left out. */
const char *esc_survey_way(esc_survey *survey, uint32_t way, esc_arena *memory);
const char *esc_survey_type(const esc_survey *survey, uint32_t shape_id);

#endif
