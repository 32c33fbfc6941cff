//go:build !noasm

#include "textflag.h"
#include "go_asm.h"

#define CHANGED    R0 // the next output
#define FRAME_A    R1 // the next row in one frame
#define FRAME_B    R2 // and in the other
#define LINES_LEFT R3 // lines of cells that are still to do
#define ROWS_LEFT  R4 // in this line
#define LAST_A     R5 // the last cell of a row
#define LAST_B     R6
#define LAST       R7 // the bits in which those differ
#define BITS       R8

// A cell is as wide as a 32-bit lane. V0-V4 gather the bits that differ in a line's first 20 cells.
#define COMPARE(V)                 \
	VLD1.P 16(FRAME_A), [V6.B16];  \
	VLD1.P 16(FRAME_B), [V7.B16];  \
	VEOR   V6.B16, V7.B16, V6.B16; \
	VORR   V6.B16, V.B16, V.B16

// FOLD shifts the four cells of V into V5. V8 has each lane's bit.
#define FOLD(V)                  \
	VCMTST V.S4, V.S4, V.S4;     \
	VAND   V8.B16, V.B16, V.B16; \
	VSHL   $4, V5.S4, V5.S4;     \
	VORR   V.B16, V5.B16, V5.B16

#define EACH_LINE(rows)                                 \
	VMOVQ   $0x0000000200000001, $0x0000000800000004, V8; \
	MOVD    $const_Across, LINES_LEFT;                  \
line:                                                   \
	VMOVI   $0, V0.B16;                                 \
	VMOVI   $0, V1.B16;                                 \
	VMOVI   $0, V2.B16;                                 \
	VMOVI   $0, V3.B16;                                 \
	VMOVI   $0, V4.B16;                                 \
	VMOVI   $0, V5.B16;                                 \
	MOVD    ZR, LAST;                                   \
	MOVD    $rows, ROWS_LEFT;                           \
row:                                                    \
	COMPARE(V0);                                        \
	COMPARE(V1);                                        \
	COMPARE(V2);                                        \
	COMPARE(V3);                                        \
	COMPARE(V4);                                        \
	MOVWU.P 4(FRAME_A), LAST_A;                         \
	MOVWU.P 4(FRAME_B), LAST_B;                         \
	EOR     LAST_A, LAST_B;                             \
	ORR     LAST_B, LAST;                               \
	SUB     $1, ROWS_LEFT;                              \
	CBNZ    ROWS_LEFT, row;                             \
	FOLD(V4);                                           \
	FOLD(V3);                                           \
	FOLD(V2);                                           \
	FOLD(V1);                                           \
	FOLD(V0);                                           \
	VADDV   V5.S4, V5;                                  \
	VMOV    V5.S[0], BITS;                              \
	CMP     $0, LAST;                                   \
	CSET    NE, LAST;                                   \
	ORR     LAST<<(const_Across-1), BITS;               \
	MOVWU.P BITS, 4(CHANGED);                           \
	SUB     $1, LINES_LEFT;                             \
	CBNZ    LINES_LEFT, line;                           \
	RET

TEXT ·diffAsm(SB), NOSPLIT, $0-24
	MOVD changed+0(FP), CHANGED
	MOVD a+8(FP), FRAME_A
	MOVD b+16(FP), FRAME_B
	EACH_LINE(const_Side)

TEXT ·diffPicturesAsm(SB), NOSPLIT, $0-24
	MOVD changed+0(FP), CHANGED
	MOVD a+8(FP), FRAME_A
	MOVD b+16(FP), FRAME_B
	EACH_LINE(1)
