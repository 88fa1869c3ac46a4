/* gc/object.c: the layouts of the runtimes that we model, on 64-bit machines. */
#include "gc/object.h"

const esc_layout esc_layout_native = {
    .header_bytes = 8, .array_header_bytes = 16, .length_offset = 8, .ref_bytes = 8, .min_object_bytes = 8};
const esc_layout esc_layout_jdk = {
    .header_bytes = 12, .array_header_bytes = 16, .length_offset = 12, .ref_bytes = 4, .min_object_bytes = 16};
const esc_layout esc_layout_jdk_compact = {
    .header_bytes = 8, .array_header_bytes = 12, .length_offset = 8, .ref_bytes = 4, .min_object_bytes = 8};
const esc_layout esc_layout_net = {
    .header_bytes = 16, .array_header_bytes = 24, .length_offset = 16, .ref_bytes = 8, .min_object_bytes = 24};
