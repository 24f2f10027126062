/* libaticalcl as a program uses it: with no runtime, no calInit and no GPU. */
#include <calcl_ext.h>

#include <dirent.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static const char plain[] = "il_ps_2_0\nmov o0, r0\nend";
static const char rotating[] = "il_ps_2_0\nbitalign o0, r0, r0, r0\nend\n";

static void assert_error(const char *words)
{
    if (!strstr(calclGetErrorString(), words))
        fail_msg("wanted '%s', not: %s", words, calclGetErrorString());
}

static CALobject compile(const char *source, CALtarget target)
{
    CALobject object = NULL;
    assert_int_equal(calclCompile(&object, CAL_LANGUAGE_IL, source, target), CAL_RESULT_OK);
    return object;
}

static CALimage link_and_free(CALobject *objects, CALuint count)
{
    CALimage image = NULL;
    assert_int_equal(calclLink(&image, objects, count), CAL_RESULT_OK);
    for (CALuint i = 0; i < count; i++)
        assert_int_equal(calclFreeObject(objects[i]), CAL_RESULT_OK);
    return image;
}

static void version_and_extensions(void **state)
{
    (void)state;
    assert_string_equal(calclGetErrorString(), "No Error");
    CALuint version[3];
    assert_int_equal(calclGetVersion(&version[0], &version[1], &version[2]), CAL_RESULT_OK);
    assert_memory_equal(version, ((CALuint[]){1, 4, 1848}), sizeof version);

    CALCLextproc proc = version;
    assert_int_equal(calclExtSupported(CALCL_EXT_XXXX), CAL_RESULT_NOT_SUPPORTED);
    assert_int_equal(calclExtGetProc(&proc, CALCL_EXT_XXXX, "any"), CAL_RESULT_NOT_SUPPORTED);
    assert_null(proc);
    CALobject object;
    assert_int_equal(calclAssembleObject(&object, CAL_PROGRAM_TYPE_PS, "", CAL_TARGET_770),
                     CAL_RESULT_NOT_SUPPORTED);
    assert_error("machine code");
}

/* As distributed.net's client does. */
static void falls_back_on_an_older_target(void **state)
{
    (void)state;
    CALobject object = (CALobject)&object;
    assert_int_equal(calclCompile(&object, CAL_LANGUAGE_IL, rotating, CAL_TARGET_770),
                     CAL_RESULT_ERROR);
    assert_null(object);
    assert_error("calclCompile: 2:1: 'bitalign' needs an Evergreen GPU");
    assert_error("\n    bitalign o0, r0, r0, r0\n");
    assert_int_equal(calclFreeObject(compile(plain, CAL_TARGET_770)), CAL_RESULT_OK);
    assert_string_equal(calclGetErrorString(), "No Error");
}

static void refused_text_is_dumped(void **state)
{
    (void)state;
    static const char source[] = "il_ps_2_0\nunheard_of\nend\n";
    CALobject object;
    assert_int_equal(calclCompile(&object, CAL_LANGUAGE_IL, source, CAL_TARGET_770),
                     CAL_RESULT_ERROR);
    assert_error("unknown instruction");
    DIR *folder = opendir(DUMP_FOLDER);
    assert_non_null(folder);
    int matches = 0;
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char path[sizeof DUMP_FOLDER + sizeof entry->d_name], saved[100] = "";
        snprintf(path, sizeof path, DUMP_FOLDER "/%s", entry->d_name);
        FILE *file = strstr(entry->d_name, "refused-") ? fopen(path, "rb") : NULL;
        if (!file)
            continue;
        matches += fread(saved, 1, sizeof saved - 1, file) && !strcmp(saved, source);
        fclose(file);
        remove(path);
    }
    if (folder)
        closedir(folder);
    assert_int_equal(matches, 1);
}

static void warnings_go_to_the_log(void **state)
{
    (void)state;
    int ends[2];
    int saved = dup(STDERR_FILENO);
    assert_int_equal(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    CALobject object;
    CALresult result = calclCompile(&object, CAL_LANGUAGE_IL,
                                    "il_cs\ndcl_resource_id(0)_type(2d,unnorm)\n"
                                    "sample_resource(0)_sampler(0) r0, vAbsTid\nend",
                                    CAL_TARGET_CYPRESS);
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(ends[1]);
    char logged[1000] = "";
    assert_true(read(ends[0], logged, sizeof logged - 1) > 0);
    close(ends[0]);
    assert_int_equal(result, CAL_RESULT_OK);
    assert_non_null(strstr(logged, "warning: calclCompile: 3:1: 'sample' takes float"));
    assert_int_equal(calclFreeObject(object), CAL_RESULT_OK);
}

static char listing[1000];

static void add_line(const char *line)
{
    size_t used = strlen(listing);
    assert_ptr_equal(strchr(line, '\n'), line + strlen(line) - 1);
    snprintf(listing + used, sizeof listing - used, "%s", line);
}

static void links_lists_and_writes(void **state)
{
    (void)state;
    CALobject objects[] = {compile(plain, CAL_TARGET_770), compile(rotating, CAL_TARGET_CAYMAN)};
    calclDisassembleObject(&objects[0], add_line);
    assert_string_equal(listing, "; calvk: the IL for target 5\nil_ps_2_0\nmov o0, r0\nend\n");
    CALimage image = link_and_free(objects, 2);

    CALuint size;
    assert_int_equal(calclImageGetSize(&size, image), CAL_RESULT_OK);
    void *bytes = malloc(size);
    assert_int_equal(calclImageWrite(bytes, size - 1, image), CAL_RESULT_ERROR);
    assert_error("calclImageGetSize");
    assert_int_equal(calclImageWrite(bytes, size, image), CAL_RESULT_OK);
    assert_int_equal(calclFreeImage(image), CAL_RESULT_OK);

    /* Some programs take the bytes themselves for a handle. */
    listing[0] = '\0';
    calclDisassembleImage(bytes, add_line);
    assert_string_equal(listing, "; calvk: the IL for target 5\nil_ps_2_0\nmov o0, r0\nend\n"
                                 "; calvk: the IL for target 15\nil_ps_2_0\n"
                                 "bitalign o0, r0, r0, r0\nend\n");
    assert_int_equal(calclFreeImage(bytes), CAL_RESULT_OK);
}

static void bad_arguments(void **state)
{
    (void)state;
    CALobject object;
    CALimage image;
    CALuint size;
    const CALresult invalid = CAL_RESULT_INVALID_PARAMETER;
    assert_int_equal(calclGetVersion(&size, NULL, &size), invalid);
    assert_int_equal(calclCompile(NULL, CAL_LANGUAGE_IL, plain, CAL_TARGET_770), invalid);
    assert_int_equal(calclCompile(&object, CAL_LANGUAGE_IL, NULL, CAL_TARGET_770), invalid);
    assert_int_equal(calclCompile(&object, (CALlanguage)0, plain, CAL_TARGET_770), invalid);
    assert_int_equal(calclCompile(&object, CAL_LANGUAGE_IL, plain, (CALtarget)31), invalid);
    assert_error("31 is not a CALtarget");
    assert_int_equal(calclLink(&image, NULL, 1), invalid);
    assert_int_equal(calclLink(&image, &object, 0), invalid);
    assert_int_equal(calclImageGetSize(NULL, image), invalid);
    calclDisassembleObject(NULL, add_line);
    assert_error("calclDisassembleObject");
    calclDisassembleImage(NULL, add_line);
    assert_error("the image is null");
}

static void bad_handles(void **state)
{
    (void)state;
    CALobject objects[] = {compile(plain, CAL_TARGET_CYPRESS),
                           compile(rotating, CAL_TARGET_CYPRESS)};
    CALimage image;
    CALuint size;
    assert_int_equal(calclLink(&image, objects, 2), CAL_RESULT_ERROR);
    assert_error("two different kernels");
    assert_int_equal(calclImageGetSize(&size, (CALimage)objects[0]), CAL_RESULT_BAD_HANDLE);
    assert_int_equal(calclFreeImage((CALimage)objects[0]), CAL_RESULT_BAD_HANDLE);
    assert_error("not an image");

    assert_int_equal(calclFreeObject(objects[0]), CAL_RESULT_OK);
    assert_int_equal(calclFreeObject(objects[0]), CAL_RESULT_BAD_HANDLE);
    assert_int_equal(calclLink(&image, objects, 2), CAL_RESULT_BAD_HANDLE);
    assert_error("has been freed");
    assert_null(image);
    assert_int_equal(calclFreeObject(objects[1]), CAL_RESULT_OK);
    assert_int_equal(calclFreeObject(NULL), CAL_RESULT_BAD_HANDLE);
    assert_int_equal(calclFreeImage(NULL), CAL_RESULT_BAD_HANDLE);
}

int main(void)
{
    setenv("CALVK_LOG", "warning", 1);
    setenv("CALVK_DUMP", DUMP_FOLDER, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_and_extensions),
        cmocka_unit_test(falls_back_on_an_older_target),
        cmocka_unit_test(refused_text_is_dumped),
        cmocka_unit_test(warnings_go_to_the_log),
        cmocka_unit_test(links_lists_and_writes),
        cmocka_unit_test(bad_arguments),
        cmocka_unit_test(bad_handles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
