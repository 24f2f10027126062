/* Writes the fuzzers' seeds and a dictionary of IL into a folder. */
#include "amd_writer.h"
#include "base/error.h"
#include "base/file.h"
#include "kernel_files.h"
#include "translate/bytes.h"
#include "translate/il/mnemonics.h"
#include "translate/il/pseudo.h"
#include "translate/image/format.h"

#include <stdlib.h>

enum {
    MAX_SEED = 500, /* bytes of IL in an image */
    MAX_PATCHED_SEED = 5000,
};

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

/* With its first ALU word changed to BFI_INT. */
static void save_patched(uint8_t *image)
{
    uint8_t *upper = image + image_code_offset(image, 0) + 32 * 8 + 4;
    store_word(upper, 0, (load_word(upper, 0) & ~(31U << 13)) | 6U << 13);
    save("image", image, image_size(image));
}

static void save_version_1(void)
{
    static const char image[] = "CALVKIMG\1\0\0\0\x33\0\0\0checksum\1\0\0\0"
                                "\x08\0\0\0\x28\0\0\0\x0a\0\0\0il_cs\nend\n";
    save("image", image, sizeof image);
}

static void save_kernel(const test_kernel *kernel)
{
    const char *text = kernel->test->kernels.items[kernel->index];
    uint32_t size = (uint32_t)strlen(text);
    save("il", text, size);

    void *image = image_create((image_entry[]){{8, size, text}}, 1);
    require(image);
    if (kernel->program->patchable.count && size < MAX_PATCHED_SEED)
        save_patched(image);
    else if (size < MAX_SEED)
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
        "_bfi(xz)",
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
    for (size_t i = 0; i < IL_PSEUDO_COUNT; i++)
        fprintf(file, "\"%s\"\n", il_pseudos[i].mnemonic);
    for (size_t i = 0; i < IL_KEYWORD_COUNT; i++)
        fprintf(file, "\"%s\"\n", il_keywords[i].mnemonic);
}

int main(int argc, char **argv)
{
    require(argc == 2 || error_set("Usage: fuzz_seeds FOLDER"));
    folder = argv[1];
    visit_test_kernels(save_kernel);
    save_version_1();
    char path[FILE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/il.dict", folder);
    FILE *file = fopen(path, "w");
    require(file || error_set("cannot write %s", path));
    write_dictionary(file);
    return fclose(file) ? EXIT_FAILURE : EXIT_SUCCESS;
}
