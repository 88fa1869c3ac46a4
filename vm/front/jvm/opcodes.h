/* vm/front/jvm/opcodes.h: the JVM's instructions. Of those that come in a row, one for each type or operand, only the
 * first is named. */
#ifndef ESC_VM_FRONT_JVM_OPCODES_H
#define ESC_VM_FRONT_JVM_OPCODES_H

#include <stdint.h>

/* clang-format off */
enum {
    NOP, ACONST_NULL, ICONST_M1, LCONST_0 = 9, FCONST_0 = 11, DCONST_0 = 14, BIPUSH = 16, SIPUSH, LDC, LDC_W, LDC2_W,
    ILOAD, ALOAD = 25, ILOAD_0, ALOAD_0 = 42, IALOAD = 46,
    ISTORE = 54, ASTORE = 58, ISTORE_0, ASTORE_0 = 75, IASTORE = 79,
    POP = 87, POP2, DUP, SWAP = 95,
    IADD, INEG = 116, ISHL = 120, IAND = 126, IINC = 132, I2L,
    LCMP = 148, FCMPL, FCMPG, DCMPL, DCMPG, IFEQ, IF_ICMPEQ = 159, IF_ACMPEQ = 165,
    GOTO = 167, JSR, RET, TABLESWITCH, LOOKUPSWITCH, IRETURN, RETURN = 177,
    GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD,
    INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE, INVOKEDYNAMIC,
    NEW, NEWARRAY, ANEWARRAY, ARRAYLENGTH, ATHROW, CHECKCAST, INSTANCEOF, MONITORENTER, MONITOREXIT,
    WIDE, MULTIANEWARRAY, IFNULL, IFNONNULL, GOTO_W, JSR_W,
};
/* clang-format on */

/* Of any but a switch or a WIDE. */
static inline uint32_t jvm_opcode_length(uint32_t op) {
    if (op == INVOKEINTERFACE || op == INVOKEDYNAMIC || op == GOTO_W || op == JSR_W) return 5;
    if (op == MULTIANEWARRAY) return 4;
    if (op == BIPUSH || op == LDC || op == RET || op == NEWARRAY) return 2;
    if ((op >= ILOAD && op <= ALOAD) || (op >= ISTORE && op <= ASTORE)) return 2;
    if ((op >= SIPUSH && op <= LDC2_W) || (op >= IFEQ && op <= JSR) || (op >= GETSTATIC && op <= ANEWARRAY)) return 3;
    return op == IINC || op == CHECKCAST || op == INSTANCEOF || op == IFNULL || op == IFNONNULL ? 3 : 1;
}

#endif
