//go:build !noasm

#include "textflag.h"
#include "go_asm.h"
#include "rows_amd64.h"

#define INDEX       SI  // the index of this row
#define ROWS_LEFT   CX  // rows that are still to do
#define BASE        R10 // what to take off an index
#define FIRST_ROW   R8  // where the sums start, or 0
#define FAN         R9  // terms in a sum
#define INDEX_PITCH R12 // bytes from one term's index to the next
#define TERM_INDEX  BX  // the index of this term
#define TERMS_LEFT  DX  // terms that are still to add

// PICK_INDEXED points PICKED at the row of the matrix MATRIX that the index at `from` names, less BASE.
#define PICK_INDEXED(from, shift) \
	MOVL (from), PICKED;          \
	SUBQ BASE, PICKED;            \
	SHLQ $shift, PICKED;          \
	ADDQ MATRIX, PICKED

#define GATHER(ROW, shift, start, sum, term) \
start:                                       \
	SHRQ $(shift-2), ROWS_LEFT;              \
	LEAQ (ROWS_LEFT*4), INDEX_PITCH;         \
sum:                                         \
	MOVQ    FIRST_ROW, PICKED;               \
	TESTQ   PICKED, PICKED;                  \
	CMOVQEQ DENSE, PICKED;                   \
	ROW(LOAD_PICKED);                        \
	MOVQ    INDEX, TERM_INDEX;               \
	MOVQ    FAN, TERMS_LEFT;                 \
term:                                        \
	PICK_INDEXED(TERM_INDEX, shift);         \
	ROW(ADD_PICKED);                         \
	ADDQ INDEX_PITCH, TERM_INDEX;            \
	DECQ TERMS_LEFT;                         \
	JNZ  term;                               \
	ROW(STORE);                              \
	ADDQ $4, INDEX;                          \
	ADDQ $(1<<shift), DENSE;                 \
	DECQ ROWS_LEFT;                          \
	JNZ  sum;                                \
	VZEROUPPER;                              \
	RET

// y[i] = (first, or else y[i]) + Σ over f of p[index[f·rows+i] − base]
TEXT ·gatherAsm(SB), NOSPLIT, $0-120
	MOVQ  y_base+0(FP), DENSE
	MOVQ  y_len+8(FP), ROWS_LEFT
	MOVQ  first_base+24(FP), FIRST_ROW
	MOVQ  p_base+48(FP), MATRIX
	MOVQ  index_base+72(FP), INDEX
	MOVQ  base+96(FP), BASE
	MOVQ  fan+104(FP), FAN
	TESTQ ROWS_LEFT, ROWS_LEFT
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	CMPQ  width+112(FP), $const_Wide
	JEQ   wide
	GATHER(NARROW, NARROW_SHIFT, narrow, narrowSum, narrowTerm)
	GATHER(WIDE, WIDE_SHIFT, wide, wideSum, wideTerm)

with512:
	CMPQ width+112(FP), $const_Wide
	JEQ  wide512
	GATHER(NARROW512, NARROW_SHIFT, narrow512, narrow512Sum, narrow512Term)
	GATHER(WIDE512, WIDE_SHIFT, wide512, wide512Sum, wide512Term)

empty:
	RET

// In scatterAsm.
#define SO_FAR    R8  // what the picked row holds: itself, or ZERO_ROW if it is new
#define ZERO_ROW  R9
#define UNTOUCHED R12 // the first row that nothing has been added to

#define ADD_SO_FAR(at, Y) VADDPS at(SO_FAR), Y, Y; VMOVUPS Y, at(PICKED)

// Whether a row is new cannot be predicted, so this loop does not branch on it.
#define SCATTER(ROW, shift, each) \
each:                             \
	PICK_INDEXED(INDEX, shift);   \
	MOVQ    PICKED, SO_FAR;       \
	LEAQ    (1<<shift)(PICKED), DX; \
	CMPQ    PICKED, UNTOUCHED;    \
	CMOVQEQ ZERO_ROW, SO_FAR;     \
	CMOVQEQ DX, UNTOUCHED;        \
	ROW(LOAD);                    \
	ROW(ADD_SO_FAR);              \
	ADDQ $4, INDEX;               \
	ADDQ $(1<<shift), DENSE;      \
	DECQ ROWS_LEFT;               \
	JNZ  each;                    \
	VZEROUPPER;                   \
	RET

GLOBL zeroRow<>(SB), RODATA|NOPTR, $(4*const_Wide)

// dp[r] = Σ of dy[i] over the i with index[i] − base = r
TEXT ·scatterAsm(SB), NOSPLIT, $0-88
	MOVQ  dp_base+0(FP), MATRIX
	MOVQ  dy_base+24(FP), DENSE
	MOVQ  index_base+48(FP), INDEX
	MOVQ  index_len+56(FP), ROWS_LEFT
	MOVQ  base+72(FP), BASE
	LEAQ  zeroRow<>(SB), ZERO_ROW
	MOVQ  MATRIX, UNTOUCHED
	TESTQ ROWS_LEFT, ROWS_LEFT
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	CMPQ  width+80(FP), $const_Wide
	JEQ   wide
	SCATTER(NARROW, NARROW_SHIFT, narrow)
	SCATTER(WIDE, WIDE_SHIFT, wide)

with512:
	CMPQ width+80(FP), $const_Wide
	JEQ  wide512
	SCATTER(NARROW512, NARROW_SHIFT, narrow512)
	SCATTER(WIDE512, WIDE_SHIFT, wide512)

empty:
	RET
