/* calvk compile: checks a kernel, and gives its IL, its SPIR-V or an export. */
#include "base/error.h"
#include "base/file.h"
#include "base/options.h"
#include "observe/work/work.h"
#include "tool/commands.h"
#include "tool/compile/flags.h"
#include "tool/driver.h"
#include "tool/replay/invoke.h"
#include "tool/replay/launches.h"
#include "tool/test/case.h"
#include "translate/image.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_FILE_BYTES = 2 * IL_MAX_SOURCE_BYTES,
    CONTINUE = -1,
};

typedef struct compile_command {
    const char *title, *path, *output, *export, *print_ir;
    bool disassemble, print_il, unvalidated, statistics;
    unsigned target, math, device;
    uint32_t group[3]; /* all 0 unless given */
    const char *binds[IL_MAX_BINDINGS];
    unsigned bind_count;
    bool math_is_given;
    const char *kernel;            /* the start of a hash, or NULL */
    const kernel_launch *recorded; /* NULL unless the file is a capture */
} compile_command;

static void print_usage(void)
{
    puts(
        "Usage: calvk compile [OPTIONS] FILE\n"
        "Check the IL text or image in FILE, translate it to SPIR-V and validate that.\n"
        "By itself, it lists the names of a text and prints the IL of an image.\n"
        "FILE may also be a capture, which tells what is bound. By itself, its kernels are "
        "listed.\n\n"
        "Options:\n"
        "  -o, --output=FILE     Write the SPIR-V\n"
        "  -S, --disassemble     Print the SPIR-V as text\n"
        "  -i, --il              Print the IL\n"
        "      --print-ir[=PASS] Print the translator's IR after PASS, or after each that changes "
        "it\n"
        "  -s, --stats           Compile for the GPU that is here, and print its driver's figures\n"
        "  -e, --export=NAME     Write NAME.spv, and NAME.json to describe it\n"
        "  -k, --kernel=HASH     Choose among a capture's kernels, by the start of the hash\n"
        "  -t, --target=NAME     Take the IL for rv670, rv770, cypress or cayman\n"
        "  -m, --math=MODE       Use fast, exact or native math\n"
        "  -d, --device=KIND     Translate for a portable (the default), capable or minimal "
        "device,\n"
        "                        or for nvidia, amd, intel, nvk, lavapipe or swiftshader\n"
        "  -g, --group=X,Y,Z     Set the size of a group, where the kernel leaves it open\n"
        "  -b, --bind=NAME=WORDS  Say what is bound, as in i0=unorm_int8_4, s0=linear,repeat, "
        "cb0=memory or g[]=aliased\n"
        "  -n, --no-validate     Skip the validator, which is slow on thousands of branches\n"
        "  -h, --help            Show this text");
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && !memcmp(text, word, length);
}

static bool find_word(const char *text, size_t length, const char *const *words, unsigned count,
                      unsigned *position)
{
    for (*position = 0; *position < count; ++*position)
        if (is_word(text, length, words[*position]))
            return true;
    return false;
}

static bool choose(const char *const *words, unsigned count, unsigned *position)
{
    if (find_word(optarg, strlen(optarg), words, count, position))
        return true;
    error_set("'%s' is none of:", optarg);
    for (unsigned i = 0; i < count; i++)
        error_set("%s %s", error_text(), words[i]);
    return false;
}

bool read_group(uint32_t group[3])
{
    group[0] = group[1] = group[2] = 1;
    char *next = optarg;
    for (unsigned axis = 0; axis < 3; axis++) {
        unsigned long size = strtoul(next, &next, 10);
        if (size < 1 || size > IL_MAX_GROUP_THREADS || (*next && *next != ','))
            break;
        group[axis] = (uint32_t)size;
        if (!*next++)
            return true;
    }
    return error_set("'%s' is not one to three numbers from 1 to %d, such as 8,8", optarg,
                     IL_MAX_GROUP_THREADS);
}

static bool read_path(const char **path)
{
    *path = optarg;
    return *optarg || error_set("the name of an output cannot be empty");
}

static bool read_option(int letter, compile_command *command)
{
    static const char *const targets[] = {"rv670", "rv770", "cypress", "cayman"};
    static const char *const maths[] = {"fast", "exact", "native"};
    switch (letter) {
    case 'o': return read_path(&command->output);
    case 'S': return command->disassemble = true;
    case 'i': return command->print_il = true;
    case 'p': command->print_ir = optarg ? optarg : "all"; return true;
    case 's': return command->statistics = true;
    case 'n': return command->unvalidated = true;
    case 'e': return read_path(&command->export);
    case 't': return choose(targets, COUNT_OF(targets), &command->target);
    case 'k': return (command->kernel = optarg) != NULL;
    case 'm': return command->math_is_given = choose(maths, COUNT_OF(maths), &command->math);
    case 'd': return choose(offline_device_names, OFFLINE_DEVICE_COUNT, &command->device);
    case 'g': return read_group(command->group);
    default:
        if (command->bind_count == COUNT_OF(command->binds))
            return error_set("a kernel has at most %d names to bind", IL_MAX_BINDINGS);
        command->binds[command->bind_count++] = optarg;
        return true;
    }
}

static int fail(const char *title, int status)
{
    fprintf(stderr, "%s: %s\n", title, error_text());
    return status;
}

/* Returns an exit status, or CONTINUE. */
static int read_options(int argc, char **argv, compile_command *command)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"disassemble", no_argument, NULL, 'S'},
        {"il", no_argument, NULL, 'i'},
        {"export", required_argument, NULL, 'e'},
        {"target", required_argument, NULL, 't'},
        {"math", required_argument, NULL, 'm'},
        {"device", required_argument, NULL, 'd'},
        {"group", required_argument, NULL, 'g'},
        {"bind", required_argument, NULL, 'b'},
        {"no-validate", no_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {"print-ir", optional_argument, NULL, 'p'},
        {"stats", no_argument, NULL, 's'},
        {"kernel", required_argument, NULL, 'k'},
        {0},
    };
    for (int letter;
         (letter = getopt_long(argc, argv, "o:Sise:k:t:m:d:g:b:nh", known, NULL)) >= 0;) {
        if (letter == 'h') {
            print_usage();
            return EXIT_SUCCESS;
        }
        if (letter == '?')
            return EXIT_USAGE;
        if (!read_option(letter, command))
            return fail(argv[0], EXIT_USAGE);
    }
    command->path = argv[optind];
    if (optind + 1 != argc)
        error_set("name one file, of IL text, an image or a capture");
    else if (command->statistics && (command->output || command->export))
        error_set("--stats makes a shader that only calvk can run, so it writes no file");
    else
        return CONTINUE;
    return fail(argv[0], EXIT_USAGE);
}

static bool apply_sampler_word(const char *word, size_t length, unsigned *wraps,
                               kernel_sampler *sampler)
{
    unsigned wrap;
    if (is_word(word, length, "linear"))
        return sampler->linear = true;
    if (*wraps == 2 || !find_word(word, length, test_wrap_names, TEST_WRAP_COUNT, &wrap))
        return error_set(
            "a sampler takes 'linear', and one or two wrap modes such as repeat, edge or border");
    if (!(*wraps)++)
        sampler->wrap[0] = (uint8_t)wrap;
    sampler->wrap[1] = (uint8_t)wrap;
    return true;
}

static bool apply_resource_word(const char *word, size_t length, il_binding_kind kind,
                                kernel_view *view)
{
    if (is_word(word, length, "aliased"))
        return view->aliased = true;
    if (is_word(word, length, "tiled") && kind == IL_BINDING_GLOBAL)
        return view->tiled = true;
    if (is_word(word, length, "memory") && kind == IL_BINDING_CONSTANT) {
        view->memory.host = NULL;
        return true;
    }
    for (view->format = 0; view->format < FORMAT_COUNT; view->format++)
        if (is_word(word, length, formats[view->format].name))
            return true;
    return error_set("'%.*s' is not 'aliased', 'tiled' for g[], 'memory' for a cb#, or a format "
                     "such as float32_1 or unorm_int8_4",
                     (int)length, word);
}

bool apply_bind(const il_program *program, const char *bind, offline_launch *launch)
{
    size_t length = strcspn(bind, "=");
    uint32_t index = 0;
    while (index < program->bindings.count &&
           !is_word(bind, length, program->bindings.items[index].name))
        index++;
    if (index == program->bindings.count)
        return error_set("the kernel has no such name; without --bind, they are listed");
    if (!bind[length])
        return error_set("expected NAME=WORDS");
    il_binding_kind kind = program->bindings.items[index].kind;
    kernel_view *view = &launch->views[index];
    unsigned wraps = 0;
    for (const char *word = bind + length; *word++; word += length) {
        length = strcspn(word, ",");
        if (kind == IL_BINDING_SAMPLER ? !apply_sampler_word(word, length, &wraps, &view->sampler)
                                       : !apply_resource_word(word, length, kind, view))
            return false;
    }
    return true;
}

bool apply_group(const il_program *program, const uint32_t group[3], kernel_launch *launch)
{
    const uint32_t *declared = program->group_size;
    if (!program->compute)
        return error_set("--group is for compute kernels, and this is a pixel kernel");
    if (declared[0] && memcmp(declared, group, sizeof program->group_size) != 0)
        return error_set("--group differs from the kernel's dcl_num_thread_per_group %u,%u,%u",
                         declared[0], declared[1], declared[2]);
    if (group[0] * group[1] * group[2] > program->max_group_threads)
        return error_set("--group has more than the %u threads that the kernel allows",
                         program->max_group_threads);
    memcpy(launch->group_size, group, sizeof launch->group_size);
    return true;
}

/* Sizes are left out, so that the shader serves resources and grids of any size. */
static void apply_recorded(const il_program *program, const kernel_launch *recorded,
                           offline_launch *launch)
{
    if (program->compute)
        memcpy(launch->launch.group_size, recorded->group_size, sizeof recorded->group_size);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const kernel_view *seen = &recorded->views[i];
        kernel_view *view = &launch->views[i];
        if (program->bindings.items[i].kind == IL_BINDING_SAMPLER)
            view->sampler = seen->sampler;
        view->format = seen->size ? seen->format : view->format;
        view->tiled = seen->tiled;
        view->aliased = seen->aliased;
    }
}

static bool choose_launch(const compile_command *command, const il_program *program,
                          offline_launch *launch)
{
    offline_usual_launch(program, launch);
    if (command->recorded)
        apply_recorded(program, command->recorded, launch);
    launch->unvalidated = command->unvalidated;
    launch->options = (kernel_options){.disabled = options_get()->disable,
                                       .annotates = command->disassemble,
                                       .validates = true,
                                       .print_after = command->print_ir,
                                       .print_stream = stdout};
    /* The runtime allows these, so show them; an export must run with neither. */
    launch->launch.may_merge = launch->launch.may_redo = launch->launch.offers_scratch =
        (command->print_ir || command->statistics) && !command->output && !command->export;
    launch->launch.extent[0] = launch->launch.extent[1] = launch->launch.may_redo ? 1024 : 0;
    launch->launch.native = command->math == OPTION_MATH_NATIVE;
    launch->launch.exact = command->math == OPTION_MATH_EXACT;
    for (unsigned i = 0; i < command->bind_count; i++)
        if (!apply_bind(program, command->binds[i], launch))
            return error_set("--bind=%s: %s", command->binds[i], error_text());
    return !command->group[0] || apply_group(program, command->group, &launch->launch);
}

typedef struct translation {
    const char *source_path;
    const il_program *program;
    kernel_variant variant;
    kernel_shader *shader;
} translation;

static bool write_file(const translation *result, const char *name, const char *ending)
{
    char path[FILE_PATH_SIZE];
    if (snprintf(path, sizeof path, "%s%s", name, ending) >= FILE_PATH_SIZE)
        return error_set("the output's path is too long");
    if (file_is_same(path, result->source_path))
        return error_set("%s is the kernel's own file: name another for the output", path);
    FILE *file = fopen(path, "wb");
    if (!file)
        return error_set("cannot write %s: %s", path, strerror(errno));
    if (!strcmp(ending, ".json"))
        offline_describe(result->program, &result->variant, result->shader, file);
    else
        fwrite(result->shader->spirv.items, sizeof(uint32_t), result->shader->spirv.count, file);
    bool written = !ferror(file);
    return (!fclose(file) && written) || error_set("cannot write %s: %s", path, strerror(errno));
}

static void list_names(const translation *result, bool validated)
{
    const il_program *program = result->program;
    printf("A %s kernel; instructions: %u; SPIR-V: %zu bytes%s\n",
           program->compute ? "compute" : "pixel", program->instructions.count,
           result->shader->spirv.count * sizeof(uint32_t), validated ? ", valid" : "");
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        static const char *const uses[] = {"need not be bound", "read", "written",
                                           "read and written"};
        printf("  %-8s %-10s %s\n", binding->name, offline_binding_kind(binding),
               uses[binding->read + 2 * (binding->written || binding->counted)]);
    }
}

static bool asks_for_output(const compile_command *command)
{
    return command->output || command->export || command->disassemble || command->print_il ||
           command->print_ir || command->statistics;
}

static void note_emulation(const translation *result)
{
    const kernel_shader *shader = result->shader;
    if (shader->emulates_doubles || shader->emulates_dmad)
        fprintf(stderr,
                "%s: note: for this device %s emulated, and many times slower; --device chooses "
                "another\n",
                result->source_path, shader->emulates_doubles ? "doubles are" : "dmad is");
}

/* For the compiler's device, or if that is NULL for the one that --device names. */
static int translate(const compile_command *command, const il_program *program,
                     const driver_compiler *compiler)
{
    offline_launch launch;
    if (!choose_launch(command, program, &launch))
        return fail(command->title, EXIT_USAGE);
    translation result = {.source_path = command->path, .program = program};
    device_profile device = compiler ? compiler->profile : offline_profile(command->device);
    result.shader = offline_translate(program, &device, &launch, &result.variant);
    if (!result.shader)
        return fail(command->path, EXIT_FAILURE);
    note_emulation(&result);
    if (!asks_for_output(command))
        list_names(&result, CALVK_SPIRV_TOOLS && !command->unvalidated);
    bool done = (!command->output || write_file(&result, command->output, "")) &&
                (!command->export || (write_file(&result, command->export, ".spv") &&
                                      write_file(&result, command->export, ".json"))) &&
                (!command->disassemble || offline_disassemble(result.shader->spirv, stdout)) &&
                (!compiler || driver_compile(compiler, result.shader, true));
    kernel_shader_free(result.shader);
    return done ? EXIT_SUCCESS : fail(command->title, EXIT_FAILURE);
}

static int translate_for_driver(const compile_command *command, const il_program *program)
{
    driver_compiler compiler;
    bool ready =
        driver_open(&compiler) &&
        (compiler.adapter->has_statistics ||
         error_set("%s gives no statistics: it lacks VK_KHR_pipeline_executable_properties",
                   compiler.adapter->name));
    int status =
        ready ? translate(command, program, &compiler) : fail(command->title, EXIT_FAILURE);
    return driver_close(&compiler) ? status : fail(command->title, EXIT_FAILURE);
}

/* Turns "line:column: cause" into the form that editors know. */
static void report(const char *path, const char *severity, const char *message)
{
    int location = (int)strspn(message, "0123456789:");
    fprintf(stderr, "%s:%.*s %s:%s%s\n", path, location, message, severity, location ? "" : " ",
            message + location);
}

static int compile_text(const compile_command *command, image_entry entry)
{
    il_generation generation;
    image_target_generation(entry.target, &generation);
    il_program *program = il_parse(entry.text, entry.size, generation);
    if (!program) {
        report(command->path, "error", error_text());
        return EXIT_FAILURE;
    }
    for (uint32_t i = 0; i < program->warnings.count; i++)
        report(command->path, "warning", program->warnings.items[i]);
    if (command->print_il)
        fwrite(entry.text, 1, entry.size, stdout);
    int status = command->statistics ? translate_for_driver(command, program)
                                     : translate(command, program, NULL);
    il_free(program);
    return status;
}

static int compile_bytes(compile_command *command, const char *bytes, size_t size)
{
    static const uint32_t cal_targets[] = {3, 5, 8, 15}; /* in the order of CALVK_TARGET */
    image_entry entry = {cal_targets[command->target], (uint32_t)size, bytes};
    if (!image_is_one(bytes, size))
        return compile_text(command, entry);

    command->print_il |= !asks_for_output(command);
    void *image = image_read(bytes, size);
    int status = image && image_find_entry(image, entry.target, &entry)
                     ? compile_text(command, entry)
                     : fail(command->path, EXIT_FAILURE);
    if (image)
        image_free(image);
    return status;
}

static int compile_recorded(compile_command *command, const recorded_kernel *kernel)
{
    if (kernel->launch.interpolants && (command->output || command->export)) {
        error_set(
            "its launch gives corner values for v#, which a shader outside calvk cannot take");
        return fail(command->path, EXIT_FAILURE);
    }
    command->recorded = &kernel->launch;
    if (!command->math_is_given)
        command->math = kernel->launch.exact ? OPTION_MATH_EXACT : OPTION_MATH_FAST;
    return compile_text(
        command, (image_entry){image_first_target(kernel->generation), kernel->size, kernel->text});
}

static void list_kernels(const recorded_launches *launches, FILE *stream)
{
    for (const recorded_launch *each = launches->items; each < launches->items + launches->count;
         each++) {
        for (uint32_t i = 0; i < each->kernels.count; i++) {
            const recorded_kernel *kernel = &each->kernels.items[i];
            char shape[64];
            work_describe_shape(&kernel->launch, shape, sizeof shape);
            fprintf(stream, "%016" PRIx64 "  instructions: %u; launches: %" PRIu64 ", up to %s\n",
                    kernel->hash, kernel->program->instructions.count, each->count, shape);
        }
    }
}

/* NULL unless just one kernel's hash starts so. */
static const recorded_kernel *find_kernel(const recorded_launches *launches, const char *start)
{
    const recorded_kernel *found = NULL;
    for (uint32_t i = 0; i < launches->count; i++) {
        for (uint32_t j = 0; j < launches->items[i].kernels.count; j++) {
            const recorded_kernel *kernel = &launches->items[i].kernels.items[j];
            char name[24];
            snprintf(name, sizeof name, "%016" PRIx64, kernel->hash);
            if (strncmp(name, start, strlen(start)) != 0)
                continue;
            if (found && found->hash != kernel->hash)
                return NULL;
            found = found ? found : kernel;
        }
    }
    return found;
}

static int compile_capture(compile_command *command)
{
    recorded_launches launches;
    const recorded_kernel *kernel;
    int status = EXIT_SUCCESS;
    if (!launches_read(command->path, invoke_settings(), &launches) ||
        !(launches.count || error_set("it launches no kernel"))) {
        status = fail(command->path, EXIT_FAILURE);
    } else if (!command->kernel && !asks_for_output(command)) {
        list_kernels(&launches, stdout);
    } else if ((kernel = find_kernel(&launches, command->kernel ? command->kernel : ""))) {
        status = compile_recorded(command, kernel);
    } else {
        fprintf(stderr, "%s: choose one of these with --kernel:\n", command->title);
        list_kernels(&launches, stderr);
        status = EXIT_USAGE;
    }
    launches_free(&launches);
    return status;
}

int command_compile(int argc, char **argv)
{
    bool options_are_sound = options_reload();
    compile_command command = {
        .title = argv[0], .target = options_get()->target, .math = options_get()->math};
    int status = read_options(argc, argv, &command);
    if (status != CONTINUE)
        return status;
    if (!options_are_sound)
        return fail(argv[0], EXIT_USAGE);
    if (launches_is_capture(command.path))
        return compile_capture(&command);
    if (command.kernel) {
        error_set("--kernel is for a capture, and %s is none", command.path);
        return fail(argv[0], EXIT_USAGE);
    }
    size_t size;
    char *bytes = file_read(command.path, MAX_FILE_BYTES, &size);
    status = bytes ? compile_bytes(&command, bytes, size) : fail(argv[0], EXIT_FAILURE);
    free(bytes);
    return status;
}
