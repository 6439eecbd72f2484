/* A small benchmark to put your own C functions in. It times one rival on one input:
 *
 *     ./program RIVAL N SEED
 *
 * It prints name=value lines, which tuiexp reads as indicators. */
#define _POSIX_C_SOURCE 199309L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Two ways to count the values that are at least a threshold. Replace them with your own. */

static size_t branching(const uint32_t *values, size_t n, uint32_t threshold) {
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        if (values[i] >= threshold) {
            count++;
        }
    }
    return count;
}

static size_t branchless(const uint32_t *values, size_t n, uint32_t threshold) {
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        count += values[i] >= threshold;
    }
    return count;
}

typedef size_t (*Rival)(const uint32_t *, size_t, uint32_t);

static const struct {
    const char *name;
    Rival function;
} RIVALS[] = {{"branching", branching}, {"branchless", branchless}};

/* The compiler must assume that this reads the value and changes any memory. So it can neither
 * drop a call whose result is unused, nor move the call out of the loop. */
#define KEEP(value) __asm__ volatile("" : : "g"(value) : "memory")

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

/* The seconds that one call takes. The loop doubles until it is long enough for the clock. */
static double seconds_per_call(Rival rival, const uint32_t *values, size_t n, uint32_t threshold) {
    for (long calls = 1;; calls *= 2) {
        double start = now();
        for (long call = 0; call < calls; call++) {
            KEEP(values);
            KEEP(rival(values, n, threshold));
        }
        double seconds = now() - start;
        if (seconds >= 0.002) {
            return seconds / calls;
        }
    }
}

int main(int argc, char **argv) {
    Rival rival = NULL;
    for (size_t i = 0; argc == 4 && i < sizeof RIVALS / sizeof RIVALS[0]; i++) {
        if (strcmp(argv[1], RIVALS[i].name) == 0) {
            rival = RIVALS[i].function;
        }
    }
    if (!rival) {
        fprintf(stderr, "usage: %s RIVAL N SEED, where RIVAL is listed in RIVALS\n", argv[0]);
        return 2;
    }
    size_t n = strtoull(argv[2], NULL, 10);
    uint32_t *values = calloc(n, sizeof *values);
    if (!values) {
        fprintf(stderr, "there is no memory for %zu values\n", n);
        return 1;
    }

    /* The rivals of one round get the same seed, and so the same input. */
    srand(strtoul(argv[3], NULL, 10));
    for (size_t i = 0; i < n; i++) {
        values[i] = rand();
    }
    uint32_t threshold = RAND_MAX / 2;

    printf("time_per_call=%.6e\n", seconds_per_call(rival, values, n, threshold));
    printf("answer=%zu\n", rival(values, n, threshold));
    free(values);
    return 0;
}
