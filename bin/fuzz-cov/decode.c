#include "decode.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
    STUB_SIZE_MAX = 16,
    SIGNATURE_SIZE = 8,
    /* Values of the fields of the bytes ModRM and SIB, from the processor's manual. */
    MOD_NO_DISPLACEMENT = 0,
    MOD_REGISTER = 3,
    RM_RELATIVE = 5,
    SIB_NO_BASE = 5,
    SIB_NO_INDEX = 4,
    SIB_TIMES_4 = 2,
};

static InstructionKind kind_of(const ZydisDecodedInstruction *decoded) {
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return INSTRUCTION_CALL;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return INSTRUCTION_JUMP;
    case ZYDIS_CATEGORY_COND_BR:
        return INSTRUCTION_BRANCH;
    case ZYDIS_CATEGORY_RET:
        return INSTRUCTION_RETURN;
    default:
        return decoded->mnemonic == ZYDIS_MNEMONIC_UD2 || decoded->mnemonic == ZYDIS_MNEMONIC_UD1 ||
                       decoded->mnemonic == ZYDIS_MNEMONIC_HLT
                   ? INSTRUCTION_TRAP
                   : INSTRUCTION_PLAIN;
    }
}

static void read_memory_operand(const Code *code, const ZydisDecodedInstruction *decoded,
                                Instruction *instruction) {
    const ZydisDecodedInstructionRaw *raw = &decoded->raw;
    const bool has_sib = decoded->attributes & ZYDIS_ATTRIB_HAS_SIB;
    const bool bare = raw->modrm.mod == MOD_NO_DISPLACEMENT;

    if (bare && raw->modrm.rm == RM_RELATIVE)
        instruction->data = instruction->address + decoded->length + (uint64_t) raw->disp.value;
    else if (bare && has_sib && raw->sib.base == SIB_NO_BASE) {
        instruction->data = code->fixed ? (uint64_t) raw->disp.value : 0;
        instruction->indexed = raw->sib.index != SIB_NO_INDEX || raw->rex.X;
    } else if (has_sib && raw->sib.scale == SIB_TIMES_4 && decoded->mnemonic == ZYDIS_MNEMONIC_MOVSXD) {
        instruction->offsets_at = (int8_t) (raw->sib.base | raw->rex.B << 3);
        instruction->addend = (int32_t) raw->disp.value;
    }

    if (instruction->data && decoded->mnemonic == ZYDIS_MNEMONIC_LEA)
        instruction->loads = (int8_t) (raw->modrm.reg | raw->rex.R << 3);
    else
        instruction->accesses = instruction->data != 0;
}

static void decode_range(const Code *code, uint64_t start, uint64_t size, InstructionList *list) {
    const uint8_t *bytes = code_bytes(code, start, size);
    ZydisDecodedInstruction decoded;
    ZydisDecoder decoder;

    list->count = 0;
    (void) ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (uint64_t at = 0; bytes && at < size;) {
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes + at, size - at, &decoded))) {
            at++;
            continue;
        }
        Instruction instruction = {
            .address = start + at, .kind = kind_of(&decoded), .loads = NO_REGISTER, .offsets_at = NO_REGISTER
        };
        at += decoded.length;
        if (decoded.raw.imm[0].is_relative)
            instruction.target = start + at + decoded.raw.imm[0].value.u;
        if (decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM && decoded.raw.modrm.mod != MOD_REGISTER)
            read_memory_operand(code, &decoded, &instruction);
        if (!instruction.data && code->fixed && decoded.mnemonic == ZYDIS_MNEMONIC_MOV &&
            decoded.raw.imm[0].size >= 32)
            instruction.data = decoded.raw.imm[0].value.u;
        if (decoded.mnemonic == ZYDIS_MNEMONIC_ADD && decoded.raw.rex.W)
            instruction.addend = (int32_t) decoded.raw.imm[0].value.s;
        LIST_ADD(list, instruction);
    }
}

void decode_function(const Code *code, const CodeFunction *function, InstructionList *list) {
    /* Up to clang 16, -fsanitize=function begins a function with a jump over a signature, which is data. */
    const void *start = code_bytes(code, function->address, SIGNATURE_SIZE);
    const uint64_t skip =
        function->size > SIGNATURE_SIZE && start && memcmp(start, "\xeb\x06v2", 4) == 0 ? SIGNATURE_SIZE : 0;

    decode_range(code, function->address + skip, function->size - skip, list);
}

static uint64_t slot_of_stub(const Code *code, const CodeSection *stubs, uint64_t address) {
    InstructionList stub = { 0 };
    uint64_t slot = 0;

    decode_range(code, address, MIN(STUB_SIZE_MAX, stubs->address + stubs->size - address), &stub);
    LIST_FOREACH (instruction, &stub)
        if (instruction->kind == INSTRUCTION_JUMP && slot == 0)
            slot = instruction->data;
    free(stub.items);
    return slot;
}

const CodePointer *decode_import(const Code *code, const Instruction *instruction) {
    const CodeSection *section = instruction->target ? code_section_at(code, instruction->target) : NULL;
    const uint64_t slot = section && section->role == SECTION_STUBS
                              ? slot_of_stub(code, section, instruction->target)
                              : instruction->data;
    const CodePointer *pointer = slot ? code_pointer_at(code, slot) : NULL;

    return pointer && pointer->role == SECTION_GOT ? pointer : NULL;
}
