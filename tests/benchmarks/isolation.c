/* A fixed amount of work for isolation.py: the given number of dependent multiplications. */
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    unsigned long state = 1, steps = count > 1 ? strtoul(words[1], NULL, 10) : 0;
    for (unsigned long step = 0; step < steps; step++)
        state = (state ^ state >> 29) * 6364136223846793005UL + step;
    printf("%lu\n", state);
    return 0;
}
