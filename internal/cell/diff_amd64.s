//go:build !noasm

#include "textflag.h"
#include "go_asm.h"

#define CHANGED    DI  // the next output
#define FRAME_A    SI  // this line of cells in one frame
#define FRAME_B    DX  // and in the other
#define LINES_LEFT CX  // lines of cells that are still to do

// A cell is as wide as a 32-bit lane. SAME sets a bit of R for each of eight cells that is equal
// in all four pixel rows.
#define SAME_ROW(at, Y) VMOVDQU (at)(FRAME_A), Y; VPCMPEQD (at)(FRAME_B), Y, Y
#define SAME(at, R)                     \
	SAME_ROW(at, Y0);                   \
	SAME_ROW(at+const_frameSide, Y1);   \
	SAME_ROW(at+2*const_frameSide, Y2); \
	SAME_ROW(at+3*const_frameSide, Y3); \
	VPAND     Y1, Y0, Y0;               \
	VPAND     Y3, Y2, Y2;               \
	VPAND     Y2, Y0, Y0;               \
	VMOVMSKPS Y0, R

// SAME_IDS is SAME for a line of one number for each cell.
#define SAME_IDS(at, R) SAME_ROW(at, Y0); VMOVMSKPS Y0, R

// EACH_LINE compares cells 0 to 7, 8 to 15, and 13 to 20, which end at the line's end.
#define EACH_LINE(COMPARE, lineBytes)    \
	MOVL $const_Across, LINES_LEFT; \
line:                                    \
	COMPARE(0, AX);                      \
	COMPARE(4*8, BX);                    \
	COMPARE(4*13, R8);                   \
	SHLL $8, BX;                         \
	SHLL $13, R8;                        \
	ORL  BX, AX;                         \
	ORL  R8, AX;                         \
	XORL $((1<<const_Across)-1), AX; \
	MOVL AX, (CHANGED);                  \
	ADDQ $4, CHANGED;                    \
	ADDQ $(lineBytes), FRAME_A;          \
	ADDQ $(lineBytes), FRAME_B;          \
	DECL LINES_LEFT;                     \
	JNZ  line;                           \
	VZEROUPPER;                          \
	RET

TEXT ·diffAsm(SB), NOSPLIT, $0-24
	MOVQ changed+0(FP), CHANGED
	MOVQ a+8(FP), FRAME_A
	MOVQ b+16(FP), FRAME_B
	EACH_LINE(SAME, const_Side*const_frameSide)

TEXT ·diffPicturesAsm(SB), NOSPLIT, $0-24
	MOVQ changed+0(FP), CHANGED
	MOVQ a+8(FP), FRAME_A
	MOVQ b+16(FP), FRAME_B
	EACH_LINE(SAME_IDS, 4*const_Across)
