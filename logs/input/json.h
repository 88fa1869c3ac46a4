/* logs/input/json.h: the lines of a log that a container or a log store has wrapped in JSON.
 *
 *     {"log":"[0.005s][info][gc] Using G1\n","stream":"stdout"}
 *     {"events": [{"logStreamName": "api-1", "message": "[0.005s][info][gc] Using G1"}, ...]}
 *
 * No store's layout is built in. An object that has a usual key for a message gives that; any other is searched. */
#ifndef ESC_LOGS_INPUT_JSON_H
#define ESC_LOGS_INPUT_JSON_H

#include "logs/input/input.h"

/* Passes on every line of the input, unwrapped if it is wrapped. To find whole documents it has to `look_ahead`, which
 * would keep a growing file waiting. */
esc_status esc_json_unwrap_lines(esc_input *input, bool look_ahead, esc_line_sink sink, esc_error *err);

#endif
