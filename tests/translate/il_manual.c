/* Checks that the tables which end docs/il.md are current. With --write, rewrites them. */
#include "base/file.h"
#include "il_support.h"
#include "translate/il/mnemonics.h"
#include "translate/il/pseudo.h"
#include "translate/il/suffixes.h"

#include <stdio.h>
#include <stdlib.h>

static const char marker[] =
    "<!-- The rest is written by `build/tests/bin/test_il_manual --write`. -->\n";

static void add_cell(text *page, const char *words)
{
    text_add(page, " ");
    for (; *words; words++)
        text_add(page, "%s%c", strchr("|*~<", *words) ? "\\" : "", *words);
    text_add(page, " |");
}

static void add_row(text *page, const char *mnemonic, il_suffix_set suffixes, const char *operands,
                    const char *meaning, il_generation generation)
{
    text_add(page, "| `%s%s` |", mnemonic, il_suffix_synopsis(suffixes));
    add_cell(page, operands);
    add_cell(page, meaning);
    add_cell(page, generation == IL_GENERATION_R600 ? "" : il_generation_name(generation));
    text_add(page, "\n");
}

static void add_table(text *page, const char *heading)
{
    text_add(page, "\n### %s\n\n| Mnemonic | Operands | Meaning | Needs |\n|---|---|---|---|\n",
             heading);
}

static void add_instructions(text *page)
{
    static const char *const headings[] = {
        [IL_FAMILY_FLOW] = "Control flow",
        [IL_FAMILY_COMPONENTWISE] = "Component by component",
        [IL_FAMILY_SCALAR] = "From w to all components",
        [IL_FAMILY_VECTOR] = "Across components",
        [IL_FAMILY_PAIR] = "Doubles and 64-bit integers",
        [IL_FAMILY_TEXTURE] = "Textures",
        [IL_FAMILY_UAV] = "UAVs and SRVs",
        [IL_FAMILY_LDS] = "LDS",
        [IL_FAMILY_GDS] = "GDS",
        [IL_FAMILY_OTHER] = "Others",
    };
    for (size_t family = 0; family < COUNT_OF(headings); family++) {
        add_table(page, headings[family]);
        for (const il_opcode_info *info = il_opcodes; info < il_opcodes + IL_OP_COUNT; info++)
            if (info->family == family)
                add_row(page, info->mnemonic, info->suffixes, info->signature, info->meaning,
                        info->generation);
    }
}

static void add_refusals(text *page)
{
    text_add(page, "\n### Refused\n\n| Mnemonics | Because |\n|---|---|\n");
    for (unsigned refusal = 0; refusal < IL_REFUSAL_COUNT; refusal++) {
        text_add(page, "|");
        for (size_t i = 0; i < il_refused_count; i++)
            if (il_refused[i].refusal == refusal)
                text_add(page, " `%s`", il_refused[i].mnemonic);
        text_add(page, " | %s |\n", il_refusal_reasons[refusal]);
    }
}

static text current_page(const char *page)
{
    text current = {0};
    const char *tables = strstr(page, marker);
    assert_non_null(tables);
    for (; page < tables; page++)
        text_add(&current, "%c", *page);
    text_add(&current, "%s", marker);
    add_table(&current, "Structure and declarations");
    for (const il_keyword_info *info = il_keywords; info < il_keywords + IL_KEYWORD_COUNT; info++)
        add_row(&current, info->mnemonic, info->suffixes, info->operands, info->meaning,
                info->generation);
    add_instructions(&current);
    add_table(&current, "Expanded into other instructions");
    for (const il_pseudo *info = il_pseudos; info < il_pseudos + IL_PSEUDO_COUNT; info++)
        add_row(&current, info->mnemonic, IL_SUFFIXES_NONE, info->signature, info->meaning,
                info->generation);
    add_refusals(&current);
    return current;
}

int main(int argc, char **argv)
{
    size_t size;
    char *page = file_read(IL_MANUAL, 1 << 20, &size);
    if (!page) {
        fprintf(stderr, "%s\n", error_text());
        return EXIT_FAILURE;
    }
    text current = current_page(page);
    bool good = argc == 2 && !strcmp(argv[1], "--write")
                    ? file_replace(IL_MANUAL, current.bytes, current.size)
                    : !strcmp(page, current.bytes) ||
                          error_set("%s is stale: run %s --write", IL_MANUAL, argv[0]);
    if (!good)
        fprintf(stderr, "%s\n", error_text());
    text_free(&current);
    free(page);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
