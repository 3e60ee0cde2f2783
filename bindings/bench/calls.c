// `calls FILE COUNT`: prints the seconds of the fastest of so many calls of `-O` from C.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <spirula.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    static char input[1 << 26];
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file) return 2;
    size_t size = fread(input, 1, sizeof input, file);
    if (!feof(file)) return 2;

    const char *flags[] = {"-O", "--emit=spirv"};
    SpirulaCompiler *compiler;
    if (spirula_compiler_new(flags, 2, &compiler, NULL) != SPIRULA_OK) return 1;
    double best = INFINITY;
    for (int left = atoi(argv[2]); left > 0; left--) {
        double start = now();
        SpirulaBuffer *output;
        if (spirula_compile(compiler, argv[1], input, size, &output, NULL) != SPIRULA_OK) return 1;
        spirula_buffer_free(output);
        double seconds = now() - start;
        if (seconds < best) best = seconds;
    }
    printf("%.9f\n", best);
    return 0;
}
