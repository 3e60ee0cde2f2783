// Optimizes a shader as `spirula-opt -O` does.
//
//     cc optimize.c -lspirula -o optimize
//     ./optimize IN.spv OUT.spv

#include <stdio.h>
#include <stdlib.h>

#include <spirula.h>

// Gives the bytes of a file, which the caller frees, or NULL.
static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    char *bytes = NULL;
    *size = 0;
    for (size_t capacity = 1 << 16; !feof(file) && !ferror(file); capacity *= 2) {
        char *larger = (char *)realloc(bytes, capacity);
        if (!larger) break;
        bytes = larger;
        *size += fread(bytes + *size, 1, capacity - *size, file);
    }
    if (!feof(file)) {
        free(bytes);
        bytes = NULL;
    }
    fclose(file);
    return bytes;
}

// Gives whether all of it was written.
static int write_file(const char *path, const SpirulaBuffer *buffer) {
    FILE *file = fopen(path, "wb");
    if (!file) return 0;
    size_t written = fwrite(buffer->data, 1, buffer->size, file);
    return fclose(file) == 0 && written == buffer->size;
}

static void print_and_free(SpirulaDiagnostics *diagnostics) {
    if (diagnostics) fprintf(stderr, "%s\n", diagnostics->text);
    spirula_diagnostics_free(diagnostics);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: optimize IN.spv OUT.spv\n");
        return 2;
    }
    size_t size;
    char *input = read_file(argv[1], &size);
    if (!input) {
        perror(argv[1]);
        return 1;
    }

    const char *flags[] = {"-O", "--emit=spirv"};
    SpirulaCompiler *compiler;
    SpirulaDiagnostics *diagnostics;
    SpirulaBuffer *output = NULL;
    SpirulaStatus status = spirula_compiler_new(flags, 2, &compiler, &diagnostics);
    print_and_free(diagnostics);
    if (status == SPIRULA_OK) {
        status = spirula_compile(compiler, argv[1], input, size, &output, &diagnostics);
        print_and_free(diagnostics);
    }

    int succeeded = status == SPIRULA_OK;
    if (succeeded && !write_file(argv[2], output)) {
        perror(argv[2]);
        succeeded = 0;
    }
    spirula_buffer_free(output);
    spirula_compiler_free(compiler);
    free(input);
    return succeeded ? 0 : 1;
}
