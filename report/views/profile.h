/* report/views/profile.h: the sites of `heap` as a profile in pprof's format. */
#ifndef ESC_REPORT_VIEWS_PROFILE_H
#define ESC_REPORT_VIEWS_PROFILE_H

#include "base/error.h"
#include "report/document/document.h"

esc_status esc_profile_write(const json_t *document, const char *path, esc_error *err);

#endif
