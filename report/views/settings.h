/* report/views/settings.h: names the settings in which the two sides of a comparison differ. */
#ifndef ESC_REPORT_VIEWS_SETTINGS_H
#define ESC_REPORT_VIEWS_SETTINGS_H

#include <jansson.h>

/* `before` and `after` are arrays of result files, of rows, or of logs' summaries. Appends a string such as
 * "heap 2.00 GiB -> 256 MiB" to `differences` for each setting. One that a side does not record is left out. */
void esc_settings_compare(const json_t *before, const json_t *after, json_t *differences);

/* An array of strings as one. */
json_t *esc_settings_join(const json_t *texts, const char *separator);

#endif
