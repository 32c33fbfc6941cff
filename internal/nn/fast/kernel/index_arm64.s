//go:build !noasm

#include "textflag.h"
#include "go_asm.h"
#include "rows_arm64.h"

#define ENDS           R3  // where each vector ends
#define ROWS_LEFT      R4  // rows that are still to do
#define CHANNELS       R5  // Sparse.Channel
#define VALUES         R6  // Sparse.Value
#define USED           R7  // entries so far
#define SET_BITS       R8  // the table setBits
#define SHUFFLES       R9  // the table keptFirst
#define FLOATS_LEFT    R10 // in this row
#define FIRST_CHANNELS R11 // the channel of the first of the four, in every byte
#define KEPT           R12 // in its low byte a bit for each of the four that is kept, and above that their count
#define SPARE          R13
#define FOURS          R14 // 4 in every byte

// Four floats at a time: all are stored, the kept ones first, and the cursor USED passes those.
TEXT ·compressNEON(SB), NOSPLIT, $0-128
	MOVD  ends_base+0(FP), ENDS
	MOVD  ends_len+8(FP), ROWS_LEFT
	MOVD  channel_base+24(FP), CHANNELS
	MOVD  value_base+48(FP), VALUES
	MOVD  y_base+72(FP), DENSE
	MOVD  used+104(FP), USED
	MOVD  table+112(FP), SET_BITS
	MOVD  shuffles+120(FP), SHUFFLES
	MOVD  $0x04040404, FOURS
	VMOVQ $0x0000010200000101, $0x0000010800000104, V0 // each lane's part of KEPT
	CBZ   ROWS_LEFT, done

row:
	MOVD width+96(FP), FLOATS_LEFT
	MOVD ZR, FIRST_CHANNELS

four:
	VLD1.P  16(DENSE), [V1.S4]
	AT_MOST_ZERO(1, 2)
	VAND    V0.B16, V2.B16, V2.B16
	VEOR    V0.B16, V2.B16, V2.B16
	VADDV   V2.S4, V2
	VMOV    V2.S[0], KEPT
	AND     $15, KEPT, PICKED
	ADD     PICKED<<4, SHUFFLES, SPARE
	VLD1    (SPARE), [V2.B16]
	VTBL    V2.B16, [V1.B16], V1.B16
	ADD     USED<<2, VALUES, SPARE
	VST1    [V1.S4], (SPARE)
	MOVD    (SET_BITS)(PICKED<<3), SPARE
	ADD     FIRST_CHANNELS, SPARE
	MOVW    SPARE, (CHANNELS)(USED)
	ADD     KEPT>>8, USED
	ADD     FOURS, FIRST_CHANNELS
	SUB     $4, FLOATS_LEFT
	CBNZ    FLOATS_LEFT, four
	MOVWU.P USED, 4(ENDS)
	SUB     $1, ROWS_LEFT
	CBNZ    ROWS_LEFT, row

done:
	RET
