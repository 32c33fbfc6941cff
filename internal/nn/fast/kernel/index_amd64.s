//go:build !noasm

#include "textflag.h"
#include "go_asm.h"

#define ENDS           R8  // where each vector ends
#define ROWS_LEFT      CX  // rows that are still to do
#define CHANNELS       R9  // Sparse.Channel
#define VALUES         R10 // Sparse.Value
#define FLOATS         SI  // the next eight inputs
#define USED           BX  // entries so far
#define SET_BITS       R11 // the table setBits
#define EIGHTS         R13 // 8 in every byte
#define FLOATS_LEFT    DX  // in this row
#define FIRST_CHANNELS R12 // the channel of the first of the eight, in every byte
#define KEPT           AX  // a bit for each of the eight that is kept, and then their count
#define KEPT_CHANNELS  DI  // their channels, a byte each

// Eight floats at a time: all are stored, the kept ones first, and the cursor USED passes those.
TEXT ·compressAVX(SB), NOSPLIT, $0-120
	MOVQ   ends_base+0(FP), ENDS
	MOVQ   ends_len+8(FP), ROWS_LEFT
	MOVQ   channel_base+24(FP), CHANNELS
	MOVQ   value_base+48(FP), VALUES
	MOVQ   y_base+72(FP), FLOATS
	MOVQ   used+104(FP), USED
	MOVQ   table+112(FP), SET_BITS
	MOVQ   $0x0808080808080808, EIGHTS
	VXORPS Y0, Y0, Y0
	TESTQ  ROWS_LEFT, ROWS_LEFT
	JZ     done

row:
	MOVQ width+96(FP), FLOATS_LEFT
	XORL FIRST_CHANNELS, FIRST_CHANNELS

eight:
	VMOVUPS   (FLOATS), Y1
	VCMPPS    $0x16, Y0, Y1, Y2 // not (y <= 0)
	VMOVMSKPS Y2, KEPT
	VPMOVZXBD (SET_BITS)(KEPT*8), Y2
	VPERMPS   Y1, Y2, Y1
	VMOVUPS   Y1, (VALUES)(USED*4)
	MOVQ      (SET_BITS)(KEPT*8), KEPT_CHANNELS
	ADDQ      FIRST_CHANNELS, KEPT_CHANNELS
	MOVQ      KEPT_CHANNELS, (CHANNELS)(USED*1)
	POPCNTL   KEPT, KEPT
	ADDQ      KEPT, USED
	ADDQ      EIGHTS, FIRST_CHANNELS
	ADDQ      $32, FLOATS
	SUBQ      $8, FLOATS_LEFT
	JNZ       eight
	MOVL      USED, (ENDS)
	ADDQ      $4, ENDS
	DECQ      ROWS_LEFT
	JNZ       row

done:
	VZEROUPPER
	RET

#define NUMBERS  DI  // the next output
#define IDS_LEFT CX  // ids that are still to do
#define ID_OF    R8  // by number
#define LAST     R9  // by id: its latest number
#define IDS      SI  // the next id
#define STRIDE   R10 // between ids
#define FIRST    R11 // the lowest number that counts
#define NEXT     DX  // the next free number
#define ID       AX  // this id
#define NUMBER   BX  // its number

// Whether an id is new cannot be predicted, so this loop does not branch on it.
TEXT ·numberAsm(SB), NOSPLIT, $0-128
	MOVQ numbers_base+0(FP), NUMBERS
	MOVQ numbers_len+8(FP), IDS_LEFT
	MOVQ idOf_base+24(FP), ID_OF
	MOVQ last_base+48(FP), LAST
	MOVQ ids_base+72(FP), IDS
	MOVQ stride+96(FP), STRIDE
	MOVQ first+104(FP), FIRST
	MOVQ next+112(FP), NEXT
	JMP  test

each:
	MOVL    (IDS), ID
	MOVL    ID, (ID_OF)(NEXT*4)
	MOVL    (LAST)(ID*4), NUMBER
	CMPL    NUMBER, FIRST
	CMOVLCS NEXT, NUMBER // if NUMBER < FIRST: NUMBER = NEXT, and NEXT++
	ADCL    $0, NEXT
	MOVL    NUMBER, (LAST)(ID*4)
	MOVL    NUMBER, (NUMBERS)
	LEAQ    (IDS)(STRIDE*4), IDS
	ADDQ    $4, NUMBERS

test:
	DECQ IDS_LEFT
	JGE  each
	MOVQ NEXT, ret+120(FP)
	RET
