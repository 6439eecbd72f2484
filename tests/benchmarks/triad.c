/* STREAM's triad, timed as the stream program times it.
 *
 *     triad N      prints the best of nine timings, in GB/s
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

int main(int count, char **arguments) {
    if (count != 2) return 2;
    long n = atol(arguments[1]), sweeps = ((1 << 20) + n - 1) / n, stride = (n + 511) / 512 * 512;
    double *a = aligned_alloc(4096, 24 * stride), *b = a + stride, *c = b + stride, best = 1e9;
    madvise(a, 24 * stride, MADV_HUGEPAGE); /* as NumPy does */
    for (long i = 0; i < n; i++) b[i] = 1.5, c[i] = 2.5;
    for (int timing = 0; timing < 10; timing++) {
        double start = now();
        for (long sweep = 0; sweep < sweeps; sweep++) {
            for (long i = 0; i < n; i++) a[i] = b[i] + 3.0 * c[i];
            __asm__ volatile("" : : "r"(a) : "memory");
        }
        double taken = now() - start;
        if (timing && taken < best) best = taken;
    }
    printf("%f\n", 24e-9 * n * sweeps / best);
    return a[n - 1] != 9.0;
}
