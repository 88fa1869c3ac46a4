/* report/listing.h: allocation sites, shown at the lines of the script that lead to them. */
#ifndef ESC_REPORT_LISTING_H
#define ESC_REPORT_LISTING_H

#include "report/page.h"

/* Every file of the document's `sources` that has sites, with a little context around each. */
void esc_sites_write_html(esc_page *page, const json_t *document);

#endif
