/* logs/formats/dotnet.h: makes pauses of the events of .NET's runtime provider.
 *
 *     SuspendEEBegin  SuspendEEEnd  GCStart  PerHeapHistory  GCEnd  HeapStats  RestartEEEnd
 *
 * A pause runs from a suspension for the collector to the same thread's restart, and holds whichever collections start
 * meanwhile, on any thread. A background collection ends long after its pause. */
#ifndef ESC_LOGS_FORMATS_DOTNET_H
#define ESC_LOGS_FORMATS_DOTNET_H

#include "logs/formats/formats.h"

typedef struct {
    const uint8_t *at;
    size_t length;
} esc_span;

/* What lies past the end of the span reads as 0. */
static inline uint64_t esc_little_endian(esc_span span, size_t offset, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width && offset + width <= span.length; i++) value |= (uint64_t)span.at[offset + i] << 8 * i;
    return value;
}

typedef struct {
    int64_t now_ns, ordinal;
    uint64_t thread;
    uint8_t id; /* the provider's */
} esc_dotnet_event;

typedef struct esc_dotnet esc_dotnet;

esc_dotnet *esc_dotnet_new(esc_log *log, const char *file, uint64_t pointer_bytes);
void esc_dotnet_free(esc_dotnet *runtime);

/* Events may come out of order. `lost` counts those that the runtime dropped just before this one. */
void esc_dotnet_add(esc_dotnet *runtime, esc_dotnet_event event, esc_span payload, uint32_t lost);
/* Sorts the events so far and tells the log of them. Returns whether there has been any pause. */
bool esc_dotnet_flush(esc_dotnet *runtime);

#endif
