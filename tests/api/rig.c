#include "rig.h"

#include <sched.h>
#include <unistd.h>

const char numbering_source[] = COMPUTE "mov g[vAbsTidFlat.x], vAbsTidFlat.xxxx\nend\n";
const char stepping_source[] = COMPUTE "dcl_cb cb0[1]\ndcl_literal l0, 3, 3, 3, 3\n"
                                       "imad g[vAbsTidFlat.x], g[vAbsTidFlat.x], l0, cb0[0]\nend\n";
const char sampling_source[] = PIXEL TEXTURE_0 "sample_resource(0)_sampler(0) o0, v0.xy\nend\n";

struct rig rig;

static const char *changed_options[4];
static size_t changed_count;

static FILE *collected;
static int real_stderr;

void rig_expect_words(const char *text, const char *words, const char *file, int line)
{
    const char *rest = text;
    for (const char *word = words; *word;) {
        char wanted[256];
        size_t length = strcspn(word, "|");
        snprintf(wanted, sizeof wanted, "%.*s", (int)length, word);
        rest = strstr(rest, wanted);
        if (!rest) {
            print_error("wanted '%s' in: %s\n", wanted, text);
            _fail(file, line);
            return;
        }
        rest += length;
        word += length + (word[length] == '|');
    }
}

void rig_expect(CALresult got, CALresult wanted, const char *words, const char *file, int line)
{
    if (got != wanted) {
        print_error("result %d, not %d; the last error is: %s\n", got, wanted, calGetErrorString());
        _fail(file, line);
    }
    rig_expect_words(calGetErrorString(), words, file, line);
}

void rig_find(void *function, unsigned extension, const char *name)
{
    CALextproc address;
    OK(calExtGetProc(&address, (CALextid)extension, name));
    memcpy(function, &address, sizeof address);
}

static void start(void)
{
    setenv("CALVK_CACHE", "off", 1);
    if (!rig.device) {
        OK(calInit());
        OK(calDeviceOpen(&rig.device, 0));
    }
    OK(calCtxCreate(&rig.context, rig.device));
    rig_find(&rig.create_1d, CAL_EXT_RES_CREATE, "calResCreate1D");
    rig_find(&rig.create_2d, CAL_EXT_RES_CREATE, "calResCreate2D");
    rig_find(&rig.wait, CAL_PRIVATE_EXT_SYNC_OBJECT, "calCtxWaitForEvents");
    rig_find(&rig.copy_peer, CALVK_EXT_PEER_COPY, "calvkMemCopyPeer");
}

void rig_stop(void)
{
    if (!rig.device)
        return;
    rig.device = rig.context = 0;
    OK(calShutdown());
}

void rig_set_option(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    for (size_t i = 0; i < changed_count; i++)
        if (!strcmp(changed_options[i], variable))
            return;
    assert_true(changed_count < COUNT_OF(changed_options));
    changed_options[changed_count++] = variable;
}

void rig_restart(const char *variable, const char *value)
{
    rig_stop();
    rig_set_option(variable, value);
    start();
}

int rig_begin_case(void **state)
{
    (void)state;
    start();
    return 0;
}

int rig_end_case(void **state)
{
    (void)state;
    if (collected)
        fputs(stderr_end(), stderr);
    if (!changed_count && rig.context) {
        OK(calCtxDestroy(rig.context));
        return 0;
    }
    while (changed_count)
        unsetenv(changed_options[--changed_count]);
    rig_stop();
    calShutdown(); /* in case the test called calInit itself */
    return 0;
}

int rig_finish(void)
{
    return rig.device && calShutdown() != CAL_RESULT_OK;
}

void stderr_begin(void)
{
    collected = tmpfile();
    assert_non_null(collected);
    fflush(stderr);
    real_stderr = dup(STDERR_FILENO);
    dup2(fileno(collected), STDERR_FILENO);
}

const char *stderr_end(void)
{
    static char text[1 << 14];
    fflush(stderr);
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    fseek(collected, 0, SEEK_SET);
    text[fread(text, 1, sizeof text - 1, collected)] = '\0';
    fclose(collected);
    collected = NULL;
    return text;
}

buffer buffer_adopt(CALcontext context, CALresource resource, CALuint width, CALuint height)
{
    buffer adopted = {.resource = resource, .width = width, .height = height};
    OK(calCtxGetMem(&adopted.mem, context, resource));
    return adopted;
}

buffer buffer_create(place where, CALuint width, CALuint height)
{
    CALresource made;
    CALformat format = CAL_FORMAT_UINT_4;
    CALuint flags = CAL_RESALLOC_GLOBAL_BUFFER;
    if (where == LOCAL && height == 1)
        OK(calResAllocLocal1D(&made, rig.device, width, format, flags));
    else if (where == LOCAL)
        OK(calResAllocLocal2D(&made, rig.device, width, height, format, flags));
    else if (height == 1)
        OK(calResAllocRemote1D(&made, &rig.device, 1, width, format, flags));
    else
        OK(calResAllocRemote2D(&made, &rig.device, 1, width, height, format, flags));
    return buffer_adopt(rig.context, made, width, height);
}

void buffer_free(buffer freed)
{
    OK(calCtxReleaseMem(rig.context, freed.mem));
    OK(calResFree(freed.resource));
}

static uint32_t *map_with_pitch(buffer mapped, CALuint *pitch)
{
    void *words;
    OK(calResMap(&words, pitch, mapped.resource, 0));
    return words;
}

uint32_t *buffer_map(buffer mapped)
{
    CALuint pitch;
    return map_with_pitch(mapped, &pitch);
}

void buffer_fill(buffer filled, uint32_t first, uint32_t step)
{
    CALuint pitch;
    uint32_t *row = map_with_pitch(filled, &pitch);
    for (uint32_t y = 0; y < filled.height; y++, row += 4 * (size_t)pitch)
        for (uint32_t i = 0; i < 4 * filled.width; i++)
            row[i] = first + step * (y * filled.width + i / 4);
    OK(calResUnmap(filled.resource));
}

void buffer_expect(buffer checked, uint32_t first, uint32_t step, const char *file, int line)
{
    CALuint pitch;
    const uint32_t *row = map_with_pitch(checked, &pitch);
    for (uint32_t y = 0; y < checked.height; y++, row += 4 * (size_t)pitch) {
        for (uint32_t i = 0; i < 4 * checked.width; i++) {
            uint32_t wanted = first + step * (y * checked.width + i / 4);
            if (row[i] != wanted) {
                print_error("element %u,%u has %u, not %u\n", i / 4, y, row[i], wanted);
                _fail(file, line);
            }
        }
    }
    OK(calResUnmap(checked.resource));
}

CALimage image_compile(const char *source, CALtarget target)
{
    CALobject object;
    CALimage image;
    if (calclCompile(&object, CAL_LANGUAGE_IL, source, target) != CAL_RESULT_OK)
        fail_msg("%s", calclGetErrorString());
    OK(calclLink(&image, &object, 1));
    OK(calclFreeObject(object));
    return image;
}

kernel kernel_load(CALcontext context, const char *source)
{
    CALdeviceinfo info;
    OK(calDeviceGetInfo(&info, 0));
    CALimage image = image_compile(source, info.target);
    kernel loaded = {.context = context};
    OK(calModuleLoad(&loaded.module, context, image));
    OK(calImageFree(image));
    OK(calModuleGetEntry(&loaded.func, context, loaded.module, "main"));
    return loaded;
}

CALname kernel_name(kernel loaded, const char *name)
{
    CALname handle;
    OK(calModuleGetName(&handle, loaded.context, loaded.module, name));
    return handle;
}

void kernel_bind(kernel loaded, const char *name, buffer bound)
{
    OK(calCtxSetMem(loaded.context, kernel_name(loaded, name), bound.mem));
}

CALprogramGrid kernel_grid(kernel loaded, CALuint groups)
{
    return (CALprogramGrid){loaded.func, {64, 1, 1}, {groups, 1, 1}, 0};
}

CALevent kernel_run(kernel loaded, CALuint groups)
{
    CALevent event;
    CALprogramGrid grid = kernel_grid(loaded, groups);
    OK(calCtxRunProgramGrid(&event, loaded.context, &grid));
    return event;
}

CALevent kernel_draw(kernel loaded, CALuint width, CALuint height)
{
    CALevent event;
    OK(calCtxRunProgram(&event, loaded.context, loaded.func, &(CALdomain){0, 0, width, height}));
    return event;
}

void event_await(CALcontext context, CALevent event)
{
    CALresult result;
    while ((result = calCtxIsEventDone(context, event)) == CAL_RESULT_PENDING)
        sched_yield();
    OK(result);
}
