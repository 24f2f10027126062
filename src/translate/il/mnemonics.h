/* The mnemonics of IL that are not instructions: keywords, and those that are refused. */
#pragma once

#include "translate/il/opcodes.h"

typedef enum il_keyword {
#define KEYWORD(id, ...) IL_KEYWORD_##id,
#include "translate/il/keywords.def"
    IL_KEYWORD_COUNT
} il_keyword;

typedef struct il_keyword_info {
    const char *mnemonic;
    il_suffix_set suffixes;
    il_generation generation;
    const char *operands;
    const char *meaning;
    uint16_t token;
} il_keyword_info;

typedef enum il_refusal {
    IL_REFUSAL_DERIVATIVE,
    IL_REFUSAL_DIRECT3D_9,
    IL_REFUSAL_INTERFACE,
    IL_REFUSAL_RASTER,
    IL_REFUSAL_STAGE,
    IL_REFUSAL_TEXTURE,
    IL_REFUSAL_UNDESCRIBED,
    IL_REFUSAL_COUNT
} il_refusal;

typedef struct il_refused_info {
    const char *mnemonic;
    il_refusal refusal;
    uint16_t token;
} il_refused_info;

extern const il_keyword_info il_keywords[IL_KEYWORD_COUNT];
extern const il_refused_info il_refused[];
extern const size_t il_refused_count;
extern const char *const il_refusal_reasons[IL_REFUSAL_COUNT];

const char *il_generation_name(il_generation generation);
