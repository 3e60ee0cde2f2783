// Calls every function of the header, rightly and wrongly. `run` starts this under valgrind.

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <spirula.h>

// Its offsets are those of std430, so that asking for the scalar rules gives a warning.
static const char SHADER[] =
    "!data = !spirv.ptr<!spirv.struct<Data, (f32 [0], vector<4xf32> [16]), Block>, StorageBuffer>\n"
    "spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {\n"
    "  spirv.GlobalVariable @data bind(2, 7) : !data\n"
    "  spirv.func @main() \"None\" { spirv.Return }\n"
    "  spirv.EntryPoint \"GLCompute\" @main, @data\n"
    "  spirv.ExecutionMode @main \"LocalSize\", 1, 1, 1\n"
    "}\n";

// Set to this, an out parameter shows whether a call wrote it.
#define UNWRITTEN ((void *)1)

static SpirulaCompiler *make(const char *flag) {
    const char *flags[] = {flag, "--emit=spirv", "--threads=2"};
    SpirulaCompiler *compiler;
    SpirulaDiagnostics *diagnostics = UNWRITTEN;
    assert(spirula_compiler_new(flags, 3, &compiler, &diagnostics) == SPIRULA_OK);
    assert(!diagnostics);
    return compiler;
}

static void expect_usage(SpirulaStatus status, SpirulaDiagnostics **diagnostics, const char *text) {
    assert(status == SPIRULA_ERROR_USAGE);
    if (!strstr((*diagnostics)->text, text)) fprintf(stderr, "expected %s in: %s\n", text, (*diagnostics)->text);
    assert(strstr((*diagnostics)->text, text));
    assert(!strcmp((*diagnostics)->items[0].file, ""));
    spirula_diagnostics_free(*diagnostics);
}

static void wrong_arguments_are_errors(const SpirulaCompiler *good) {
    SpirulaDiagnostics *d;
    SpirulaCompiler *compiler = UNWRITTEN;
    const char *flags[] = {"--cse", NULL, "\xff", "--canonicalise", "--help"};
    expect_usage(spirula_compiler_new(NULL, 1, &compiler, &d), &d, "`flags` is NULL");
    assert(!compiler);
    expect_usage(spirula_compiler_new(flags, 1, NULL, &d), &d, "`compiler` is NULL");
    expect_usage(spirula_compiler_new(flags, 2, &compiler, &d), &d, "`flags[1]` is NULL");
    expect_usage(spirula_compiler_new(flags + 2, 1, &compiler, &d), &d, "`flags[0]` is not UTF-8");
    expect_usage(spirula_compiler_new(flags + 3, 1, &compiler, &d), &d, "the nearest is `--canonicalize`");
    expect_usage(spirula_compiler_new(flags + 4, 1, &compiler, &d), &d, "for the command line");
    expect_usage(spirula_compiler_new(flags, (size_t)-1, &compiler, &d), &d, "cannot have a length");

    SpirulaBuffer *output = UNWRITTEN;
    expect_usage(spirula_compile(NULL, "a", "", 0, &output, &d), &d, "`compiler` is NULL");
    assert(!output);
    expect_usage(spirula_compile(good, NULL, "", 0, &output, &d), &d, "`name` is NULL");
    expect_usage(spirula_compile(good, "a", NULL, 4, &output, &d), &d, "`input` is NULL");
    expect_usage(spirula_compile(good, "a", "", (size_t)-1, &output, &d), &d, "cannot have a length");
    expect_usage(spirula_compile(good, "a", "", 0, NULL, &d), &d, "`output` is NULL");
    expect_usage(spirula_reflect(good, "a", "", 0, NULL, &d), &d, "`json` is NULL");
    assert(spirula_compile(NULL, NULL, NULL, 0, NULL, NULL) == SPIRULA_ERROR_USAGE);

    spirula_compiler_free(NULL);
    spirula_buffer_free(NULL);
    spirula_diagnostics_free(NULL);
}

static void errors_have_a_kind_and_a_place(const SpirulaCompiler *compiler) {
    const char text[] = "func.func @f() {\n  return %missing : i32\n}";
    SpirulaBuffer *output;
    SpirulaDiagnostics *d;
    assert(spirula_compile(compiler, "f.mlir", text, strlen(text), &output, &d) == SPIRULA_ERROR_SYNTAX);
    const SpirulaDiagnostic *first = &d->items[0];
    assert(first->severity == SPIRULA_SEVERITY_ERROR && !strcmp(first->file, "f.mlir"));
    assert(first->line == 2 && first->column == 10 && first->word == 0);
    assert(strstr(first->message, "%missing") && strstr(d->text, "\n  return %missing : i32\n"));
    spirula_diagnostics_free(d);

    // The header, and an instruction that is longer than the rest.
    const uint32_t cut[] = {0x07230203, 0x10000, 0, 9, 0, 0x00090011};
    assert(spirula_compile(compiler, "cut.spv", cut, sizeof cut, &output, &d) == SPIRULA_ERROR_SYNTAX);
    assert(d->items[0].word == 5 && d->items[0].line == 0);
    spirula_diagnostics_free(d);
}

static void outputs_outlive_their_compiler(void) {
    SpirulaCompiler *compiler = make("--cse");
    SpirulaBuffer *binary, *json;
    assert(spirula_compile(compiler, "a.mlir", SHADER, strlen(SHADER), &binary, NULL) == SPIRULA_OK);
    assert(spirula_reflect(compiler, "a.spv", binary->data, binary->size, &json, NULL) == SPIRULA_OK);
    spirula_compiler_free(compiler);
    assert(*(const uint32_t *)binary->data == 0x07230203 && binary->size % 4 == 0);
    assert(strlen(json->data) == json->size && strstr(json->data, "\"binding\": 7"));
    spirula_buffer_free(binary);
    spirula_buffer_free(json);
}

typedef struct {
    const SpirulaCompiler *compiler;
    char name[16];
    SpirulaBuffer *output;
} Job;

static void *work(void *argument) {
    Job *job = argument;
    for (int round = 0; round < 3; round++) {
        SpirulaDiagnostics *d;
        spirula_buffer_free(job->output);
        assert(spirula_compile(job->compiler, job->name, SHADER, strlen(SHADER), &job->output, &d) == SPIRULA_OK);
        assert(d && d->count == 1 && d->items[0].severity == SPIRULA_SEVERITY_WARNING);
        assert(strstr(d->text, job->name) == d->text);
        spirula_diagnostics_free(d);
    }
    return NULL;
}

static void threads_share_a_compiler_but_no_warnings(void) {
    enum { COUNT = 4 };
    SpirulaCompiler *compiler = make("--decorate-spirv-composite-type-layout=rules=scalar");
    Job jobs[COUNT];
    pthread_t threads[COUNT];
    for (int i = 0; i < COUNT; i++) {
        jobs[i] = (Job){.compiler = compiler};
        sprintf(jobs[i].name, "%d.mlir", i);
        assert(!pthread_create(&threads[i], NULL, work, &jobs[i]));
    }
    for (int i = 0; i < COUNT; i++) {
        assert(!pthread_join(threads[i], NULL));
        assert(jobs[i].output->size == jobs[0].output->size);
        assert(!memcmp(jobs[i].output->data, jobs[0].output->data, jobs[0].output->size));
    }
    for (int i = 0; i < COUNT; i++) spirula_buffer_free(jobs[i].output);
    spirula_compiler_free(compiler);
}

// This has enough ops for the compiler to start threads of its own, which must leave nothing behind.
static void a_large_module_leaks_nothing(void) {
    static char text[1 << 17];
    size_t size = 0;
    for (int i = 0; i < 1600; i++) size += (size_t)sprintf(text + size, "func.func @f%d() { return }\n", i);
    const char *flags[] = {"--cse", "--threads=2"};
    SpirulaCompiler *compiler;
    SpirulaBuffer *output;
    assert(spirula_compiler_new(flags, 2, &compiler, NULL) == SPIRULA_OK);
    assert(spirula_compile(compiler, "large.mlir", text, size, &output, NULL) == SPIRULA_OK);
    assert(strstr(output->data, "func.func @f1599()"));
    spirula_buffer_free(output);
    spirula_compiler_free(compiler);
}

int main(int argc, char **argv) {
    assert(argc == 2 && !strcmp(spirula_version(), argv[1]));
    SpirulaCompiler *compiler;
    assert(spirula_compiler_new(NULL, 0, &compiler, NULL) == SPIRULA_OK);
    wrong_arguments_are_errors(compiler);
    errors_have_a_kind_and_a_place(compiler);
    spirula_compiler_free(compiler);
    outputs_outlive_their_compiler();
    threads_share_a_compiler_but_no_warnings();
    a_large_module_leaks_nothing();
    return 0;
}
