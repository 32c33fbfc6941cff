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

TEXT ·diffCellsAVX(SB), NOSPLIT, $0-24
	MOVQ changed+0(FP), CHANGED
	MOVQ a+8(FP), FRAME_A
	MOVQ b+16(FP), FRAME_B
	MOVL $const_CellsAcross, LINES_LEFT

row:
	SAME(0, AX)
	SAME(32, BX)
	SAME(52, R8) // overlaps the last, to end at the row's end
	SHLL $8, BX
	SHLL $13, R8
	ORL  BX, AX
	ORL  R8, AX
	XORL $((1<<const_CellsAcross)-1), AX
	MOVL AX, (CHANGED)
	ADDQ $4, CHANGED
	ADDQ $(const_CellSide*const_frameSide), FRAME_A
	ADDQ $(const_CellSide*const_frameSide), FRAME_B
	DECL LINES_LEFT
	JNZ  row
	VZEROUPPER
	RET
