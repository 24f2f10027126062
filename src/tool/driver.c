#include "tool/driver.h"

#include "base/error.h"

bool driver_open(driver_compiler *compiler)
{
    *compiler = (driver_compiler){0};
    if (!gpu_start())
        return false;
    compiler->adapter = gpu_adapter_chosen(0);
    compiler->device = gpu_device_open(compiler->adapter);
    if (!compiler->device)
        return false;
    /* Over a stand-in for the kernel's driver the probe never runs, and so fails or seems to have
     * had its loop cut short. No GPU does that. */
    const device_profile *probed = gpu_device_profile(compiler->device);
    compiler->executes = probed && (probed->facts.on_cpu || !probed->quirks.cuts_loops);
    compiler->profile = compiler->executes ? *probed : compiler->adapter->profile;
    if (!compiler->executes)
        compiler->profile.facts.fuses32 = compiler->profile.facts.fuses64 = true;
    return true;
}

bool driver_close(driver_compiler *compiler)
{
    if (compiler->device)
        gpu_device_close(compiler->device);
    return gpu_stop();
}

static void print_statistic(const char *name, const char *value, const char *meaning)
{
    printf("  %-26s %10s  %.*s\n", name, value, (int)strcspn(meaning, "\n"), meaning);
}

bool driver_compile(const driver_compiler *compiler, const kernel_shader *shader, bool prints)
{
    gpu_statistic_handler *handler = prints ? print_statistic : NULL;
    if (prints)
        printf("%s, %s\n%s", compiler->adapter->name, compiler->adapter->driver,
               compiler->executes ? "" : "It executes nothing, so fma is assumed to be fused.\n");
    if (!gpu_device_compile(compiler->device, shader->spirv, handler))
        return false;
    if (prints && shader->redo_spirv.count)
        puts("The redo, which runs only the threads that met a NaN");
    return !shader->redo_spirv.count ||
           gpu_device_compile(compiler->device, shader->redo_spirv, handler);
}
