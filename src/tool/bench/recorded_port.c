/* Builds and runs a folder that calvk port wrote, and reads what its host program prints. */
#include "base/error.h"
#include "base/process.h"
#include "tool/bench/recorded.h"

#include <cjson/cJSON.h>

#include <stdlib.h>

enum {
    MOST_OUTPUT_BYTES = 4 << 20
};

static const char *text_member(const cJSON *object, const char *key)
{
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return value ? value : "";
}

static double number_member(const cJSON *object, const char *key)
{
    const cJSON *value = cJSON_GetObjectItem(object, key);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

/* Both lists are in the capture's order, which tells apart grid arrays that start alike. */
static cJSON *take_kernel(cJSON *kernels, const recorded_result *result)
{
    char hash[17];
    snprintf(hash, sizeof hash, "%.16s", result->name);
    for (cJSON *kernel = kernels->child; kernel; kernel = kernel->next)
        if (strstr(text_member(kernel, "name"), hash))
            return cJSON_DetachItemViaPointer(kernels, kernel);
    return NULL;
}

/* A port that is wrong gets no time, so that no ratio rests on it. */
static void read_kernel(const cJSON *kernel, recorded_report *report, recorded_result *result)
{
    const char *verdict = text_member(kernel, "verdict");
    if (!strcmp(verdict, "passed")) {
        result->port_verdict = "passed";
        result->port.median = number_member(kernel, "median_ms") / 1e3;
        result->port.spread = number_member(kernel, "spread");
        return;
    }
    result->port_verdict = !kernel ? "absent" : !strcmp(verdict, "differs") ? "differs" : "failed";
    fprintf(stderr, "calvk bench: the port of %s: %s\n", result->name,
            kernel ? text_member(kernel, "message") : "the folder has none");
    report->failures += kernel != NULL;
}

static bool read_report(const char *output, recorded_report *report)
{
    cJSON *document = cJSON_Parse(output);
    cJSON *kernels = cJSON_GetObjectItem(document, "kernels");
    bool sound = cJSON_IsArray(kernels);
    uint32_t found = 0;
    snprintf(report->port_device, sizeof report->port_device, "%s",
             text_member(document, "device"));
    for (uint32_t i = 0; sound && i < report->count; i++) {
        cJSON *kernel = take_kernel(kernels, &report->results[i]);
        read_kernel(kernel, report, &report->results[i]);
        found += kernel != NULL;
        cJSON_Delete(kernel);
    }
    cJSON_Delete(document);
    if (!sound)
        return error_set("its program printed no report");
    return found || error_set("it has none of these kernels: port the same capture");
}

bool recorded_build_port(const char *folder)
{
    char path[FILE_PATH_SIZE], *output = malloc(MOST_OUTPUT_BYTES);
    snprintf(path, sizeof path, "%s/CMakeLists.txt", folder);
    bool is_port = file_is_same(path, path);
    bool built = is_port && output && file_absolute_path(folder, path) &&
                 process_ask("cmake -S \"@\" -B \"@/build\" && cmake --build \"@/build\"", path,
                             output, MOST_OUTPUT_BYTES);
    if (is_port && output && !built)
        fputs(output, stderr);
    free(output);
    if (!is_port)
        return error_set("%s has no CMakeLists.txt: calvk port writes one, from a capture", folder);
    return built || error_set("cannot build the port in %s", folder);
}

bool recorded_measure_port(const char *folder, recorded_report *report)
{
    char path[FILE_PATH_SIZE], command[64], *output = calloc(1, MOST_OUTPUT_BYTES);
    snprintf(command, sizeof command, "\"@/build/port\" --json --runs=%u", report->rounds);
    /* The program also fails when a kernel differs, which its report tells. */
    if (output && file_absolute_path(folder, path))
        process_ask(command, path, output, MOST_OUTPUT_BYTES);
    bool read = output ? read_report(output, report) : error_set("out of memory");
    free(output);
    return read || error_set("the port in %s: %s", folder, error_text());
}
