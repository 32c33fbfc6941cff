//go:build !noasm

#include "textflag.h"
#include "go_asm.h"
#include "rows_arm64.h"

#define INDEX      R3  // the index of this row
#define ROWS_LEFT  R4  // rows that are still to do
#define BASE       R5  // what to take off an index
#define FIRST_ROW  R6  // where the sums start, or 0
#define FAN        R7  // terms in a sum
#define ROWS       R8  // indices from one term's to the next
#define TERM_INDEX R9  // the index of this term
#define TERMS_LEFT R10 // terms that are still to add
#define WIDTH      R11

// PICK points PICKED at the row of MATRIX whose index it holds, less BASE.
#define PICK(shift) SUB BASE, PICKED; ADD PICKED<<shift, MATRIX, PICKED

#define GATHER(ROW, shift, start, sum, term) \
start:                                       \
	LSR   $(shift-2), ROWS_LEFT;             \
	MOVD  ROWS_LEFT, ROWS;                   \
sum:                                         \
	CMP   $0, FIRST_ROW;                     \
	CSEL  EQ, DENSE, FIRST_ROW, PICKED;      \
	ROW(LOAD_PICKED);                        \
	MOVD  INDEX, TERM_INDEX;                 \
	MOVD  FAN, TERMS_LEFT;                   \
term:                                        \
	MOVWU (TERM_INDEX), PICKED;              \
	PICK(shift);                             \
	ROW(ADD_PICKED);                         \
	ADD   ROWS<<2, TERM_INDEX;               \
	SUB   $1, TERMS_LEFT;                    \
	CBNZ  TERMS_LEFT, term;                  \
	ROW(STORE);                              \
	ADD   $4, INDEX;                         \
	SUB   $1, ROWS_LEFT;                     \
	CBNZ  ROWS_LEFT, sum;                    \
	RET

// y[i] = (first, or else y[i]) + Σ over f of p[index[f·rows+i] − base]
TEXT ·gatherAsm(SB), NOSPLIT, $0-120
	MOVD y_base+0(FP), DENSE
	MOVD y_len+8(FP), ROWS_LEFT
	MOVD first_base+24(FP), FIRST_ROW
	MOVD p_base+48(FP), MATRIX
	MOVD index_base+72(FP), INDEX
	MOVD base+96(FP), BASE
	MOVD fan+104(FP), FAN
	MOVD width+112(FP), WIDTH
	CBZ  ROWS_LEFT, empty
	CMP  $const_Wide, WIDTH
	BEQ  wide
	GATHER(NARROW, NARROW_SHIFT, narrow, narrowSum, narrowTerm)
	GATHER(WIDE, WIDE_SHIFT, wide, wideSum, wideTerm)

empty:
	RET

// In scatterAsm.
#define SO_FAR    R6 // what the picked row holds: itself, or ZERO_ROW if it is new
#define ZERO_ROW  R7
#define UNTOUCHED R8 // the first row that nothing has been added to
#define NEXT_ROW  R9

#define ADD_SO_FAR(n, A, B, C, D) READ(SO_FAR); ADD_READ(n); VST1.P [A.S4, B.S4, C.S4, D.S4], 64(PICKED)

// Whether a row is new cannot be predicted, so this loop does not branch on it.
#define SCATTER(ROW, shift, each)                \
each:                                            \
	MOVWU.P 4(INDEX), PICKED;                    \
	PICK(shift);                                 \
	ADD     $(1<<shift), PICKED, NEXT_ROW;       \
	CMP     PICKED, UNTOUCHED;                   \
	CSEL    EQ, ZERO_ROW, PICKED, SO_FAR;        \
	CSEL    EQ, NEXT_ROW, UNTOUCHED, UNTOUCHED;  \
	ROW(LOAD);                                   \
	ROW(ADD_SO_FAR);                             \
	SUB     $1, ROWS_LEFT;                       \
	CBNZ    ROWS_LEFT, each;                     \
	RET

GLOBL zeroRow<>(SB), RODATA|NOPTR, $(4*const_Wide)

// dp[r] = Σ of dy[i] over the i with index[i] − base = r
TEXT ·scatterAsm(SB), NOSPLIT, $0-88
	MOVD dp_base+0(FP), MATRIX
	MOVD dy_base+24(FP), DENSE
	MOVD index_base+48(FP), INDEX
	MOVD index_len+56(FP), ROWS_LEFT
	MOVD base+72(FP), BASE
	MOVD width+80(FP), WIDTH
	MOVD $zeroRow<>(SB), ZERO_ROW
	MOVD MATRIX, UNTOUCHED
	CBZ  ROWS_LEFT, empty
	CMP  $const_Wide, WIDTH
	BEQ  wide
	SCATTER(NARROW, NARROW_SHIFT, narrow)
	SCATTER(WIDE, WIDE_SHIFT, wide)

empty:
	RET
