/* Writes the fuzzers' seeds and a dictionary of IL into a folder. */
#include "amd_writer.h"
#include "base/error.h"
#include "base/file.h"
#include "kernel_files.h"
#include "translate/il/mnemonics.h"
#include "translate/image.h"

#include <stdlib.h>

static const char *folder;
static unsigned serial;

static void require(bool done)
{
    if (done)
        return;
    fprintf(stderr, "%s\n", error_text());
    exit(EXIT_FAILURE);
}

static void save(const char *kind, const void *bytes, size_t size)
{
    char path[FILE_PATH_SIZE];
    int length = snprintf(path, sizeof path, "%s/%s", folder, kind);
    require(folder_create(path));
    snprintf(path + length, sizeof path - (size_t)length, "/%u", serial++);
    require(file_replace(path, bytes, size));
}

static void save_kernel(const test_kernel *kernel)
{
    const char *text = kernel->test->kernels.items[kernel->index];
    uint32_t size = (uint32_t)strlen(text);
    save("il", text, size);

    void *image = image_create((image_entry[]){{5, size, text}, {8, size, text}}, 2);
    require(image);
    save("image", image, image_size(image));
    image_free(image);

    words tokens = write_tokens(kernel->program), elf = write_elf(&tokens, 1);
    if (serial % 2)
        save("amd_image", elf.items, 4 * elf.count);
    else
        save("amd_image", tokens.items, 4 * tokens.count);
    free(tokens.items);
    free(elf.items);
}

static void write_dictionary(FILE *file)
{
    static const char *const pieces[] = {
        "r0",
        "r1.x",
        "l0",
        "cb0[",
        "g[",
        "x0[",
        "o0",
        "sr0",
        "mem.xy",
        "icb[",
        "vAbsTidFlat",
        "vTidInGrp",
        "vWinCoord",
        "Tmr",
        "_neg(xyzw)",
        "_abs",
        "_sat",
        "_x2",
        "_id(0)",
        "_ieee",
        "_relop(lt)",
        "_zeroop(zero)",
        "_threads",
        "_lds",
        "_access(private)",
        "0x80000000",
        "0x7fc00000",
        "4294967295",
        "1024",
        "\\x0awhileloop\\x0a",
        "\\x0aendloop\\x0a",
        "\\x0aendif\\x0a",
    };
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        fprintf(file, "\"%s\"\n", pieces[i]);
    for (size_t i = 0; i < IL_OP_COUNT; i++)
        fprintf(file, "\"%s\"\n", il_opcodes[i].mnemonic);
    for (size_t i = 0; i < IL_KEYWORD_COUNT; i++)
        fprintf(file, "\"%s\"\n", il_keywords[i].mnemonic);
}

int main(int argc, char **argv)
{
    require(argc == 2 || error_set("Usage: fuzz_seeds FOLDER"));
    folder = argv[1];
    visit_test_kernels(save_kernel);
    char path[FILE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/il.dict", folder);
    FILE *file = fopen(path, "w");
    require(file || error_set("cannot write %s", path));
    write_dictionary(file);
    return fclose(file) ? EXIT_FAILURE : EXIT_SUCCESS;
}
