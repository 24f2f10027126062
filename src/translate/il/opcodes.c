#include "translate/il/opcodes.h"

const il_opcode_info il_opcodes[IL_OP_COUNT] = {
#define OP(id, mnemonic, family, access, signature, meaning, suffixes, generation, token) \
    {mnemonic, IL_FAMILY_##family,     IL_ACCESS_##access,         signature,             \
     meaning,  IL_SUFFIXES_##suffixes, IL_GENERATION_##generation, token},
#include "translate/il/opcodes.def"
};
