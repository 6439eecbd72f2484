/* The textbook list-search experiment: one design point, as one would first write it.
 *
 *     list_search RULE N M TRIALS      prints the mean and variance of list_cost
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state = 88172645463325252u;

static double uniform(void) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 11) * 0x1p-53;
}

static int draw(const double *cumulative, int n) {
    double u = uniform();
    int low = 0, high = n - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (cumulative[middle] > u) high = middle;
        else low = middle + 1;
    }
    return low;
}

int main(int count, char **arguments) {
    if (count != 5) return 2;
    int to_front = strcmp(arguments[1], "mtf") == 0;
    int n = atoi(arguments[2]), m = atoi(arguments[3]), trials = atoi(arguments[4]);
    double *p = malloc(n * sizeof *p), *cumulative = malloc(n * sizeof *cumulative);
    int *list = malloc(n * sizeof *list);

    double harmonic = 0, sum = 0;
    for (int k = 0; k < n; k++) harmonic += 1.0 / (k + 1);
    for (int k = 0; k < n; k++) cumulative[k] = sum += p[k] = 1 / ((k + 1) * harmonic);

    double mean = 0, squares = 0;
    for (int trial = 1; trial <= trials; trial++) {
        for (int i = 0; i < n; i++) list[i] = i;
        for (int i = n - 1; i > 0; i--) {
            int j = uniform() * (i + 1), key = list[j];
            list[j] = list[i];
            list[i] = key;
        }
        for (int t = 1; t < m; t++) {
            int key = draw(cumulative, n), i = 0;
            while (list[i] != key) i++;
            if (to_front) {
                for (; i > 0; i--) list[i] = list[i - 1];
                list[0] = key;
            } else if (i > 0) {
                list[i] = list[i - 1];
                list[i - 1] = key;
            }
        }
        double cost = 0;
        for (int i = 0; i < n; i++) cost += (i + 1) * p[list[i]];
        double step = cost - mean;
        mean += step / trial;
        squares += step * (cost - mean);
    }
    printf("%.6f %.6f\n", mean, squares / (trials - 1));
    return 0;
}
