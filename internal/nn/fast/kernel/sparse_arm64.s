//go:build !noasm

#include "textflag.h"
#include "go_asm.h"
#include "rows_arm64.h"

#define IDS          R3  // the next id
#define VECTORS_LEFT R4  // ids that are still to do
#define ENTRY        R5  // the index of an entry of the Sparse
#define END_ENTRY    R6  // one past the last entry of this vector
#define STARTS       R7  // Sparse.Start
#define CHANNELS     R8  // Sparse.Channel
#define VALUES       R9  // Sparse.Value
#define D_VALUES     R10 // in dotsAsm: dx
#define SPARE        R11

// OPEN unpacks the Sparse at PICKED.
#define OPEN                               \
	MOVD Sparse_Start(PICKED), STARTS;     \
	MOVD Sparse_Channel(PICKED), CHANNELS; \
	MOVD Sparse_Value(PICKED), VALUES

// EACH_ENTRY runs, for each of VECTORS_LEFT vectors: BEFORE on the row, then DURING for each entry
// with PICKED at the entry's row of MATRIX, then AFTER on the row.
#define EACH_ENTRY(ROW, rowShift, BEFORE, DURING, AFTER, vector, entry, last) \
vector:                                           \
	MOVWU.P 4(IDS), SPARE;                        \
	ADD     SPARE<<2, STARTS, SPARE;              \
	LDPW    (SPARE), (ENTRY, END_ENTRY);          \
	ROW(BEFORE);                                  \
	CMP     ENTRY, END_ENTRY;                     \
	BEQ     last;                                 \
entry:                                            \
	MOVBU   (CHANNELS)(ENTRY), PICKED;            \
	ADD     PICKED<<rowShift, MATRIX, PICKED;     \
	DURING(ROW);                                  \
	ADD     $1, ENTRY;                            \
	CMP     ENTRY, END_ENTRY;                     \
	BNE     entry;                                \
last:                                             \
	ROW(AFTER);                                   \
	SUB     $1, VECTORS_LEFT;                     \
	CBNZ    VECTORS_LEFT, vector;                 \
	RET

#define NOTHING(n, A, B, C, D)
#define VALUE ADD ENTRY<<2, VALUES, SPARE; VLD1R (SPARE), [V20.S4]

#define FMA_PICKED(n, A, B, C, D)    \
	READ(PICKED);                    \
	VFMLA V20.S4, V16.S4, A.S4;      \
	VFMLA V20.S4, V17.S4, B.S4;      \
	VFMLA V20.S4, V18.S4, C.S4;      \
	VFMLA V20.S4, V19.S4, D.S4
#define PRODUCT(ROW) VALUE; ROW(FMA_PICKED)

// p[i] = Σ over the entries e of vector ids[i] of x.Value[e]·w[x.Channel[e]]
TEXT ·productsAsm(SB), NOSPLIT, $0-96
	MOVD p_base+0(FP), DENSE
	MOVD x+24(FP), PICKED
	MOVD ids_base+32(FP), IDS
	MOVD ids_len+40(FP), VECTORS_LEFT
	MOVD w_base+56(FP), MATRIX
	MOVD width+80(FP), SPARE
	OPEN
	CBZ  VECTORS_LEFT, empty
	CMP  $const_Wide, SPARE
	BEQ  wide
	EACH_ENTRY(NARROW, NARROW_SHIFT, ZERO, PRODUCT, STORE, narrow, narrowEntry, narrowLast)
	EACH_ENTRY(WIDE, WIDE_SHIFT, ZERO, PRODUCT, STORE, wide, wideEntry, wideLast)

empty:
	RET

#define FMA_TO_PICKED(n, A, B, C, D)                      \
	VLD1   (PICKED), [V16.S4, V17.S4, V18.S4, V19.S4];    \
	VFMLA  V20.S4, A.S4, V16.S4;                          \
	VFMLA  V20.S4, B.S4, V17.S4;                          \
	VFMLA  V20.S4, C.S4, V18.S4;                          \
	VFMLA  V20.S4, D.S4, V19.S4;                          \
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(PICKED)
#define OUTER(ROW) VALUE; ROW(FMA_TO_PICKED)

// dw[x.Channel[e]] += x.Value[e]·dp[i], for each entry e of each vector ids[i]
TEXT ·outerAsm(SB), NOSPLIT, $0-88
	MOVD dw_base+0(FP), MATRIX
	MOVD x+24(FP), PICKED
	MOVD ids_base+32(FP), IDS
	MOVD ids_len+40(FP), VECTORS_LEFT
	MOVD dp_base+56(FP), DENSE
	MOVD width+80(FP), SPARE
	OPEN
	CBZ  VECTORS_LEFT, empty
	CMP  $const_Wide, SPARE
	BEQ  wide
	EACH_ENTRY(NARROW, NARROW_SHIFT, LOAD, OUTER, NOTHING, narrow, narrowEntry, narrowLast)
	EACH_ENTRY(WIDE, WIDE_SHIFT, LOAD, OUTER, NOTHING, wide, wideEntry, wideLast)

empty:
	RET

// A dot product has 16 partial sums, in V20-V23.
#define PARTIAL_SUMS(A, B, C, D)  \
	READ(PICKED);                 \
	VFMLA A.S4, V16.S4, V20.S4;   \
	VFMLA B.S4, V17.S4, V21.S4;   \
	VFMLA C.S4, V18.S4, V22.S4;   \
	VFMLA D.S4, V19.S4, V23.S4

#define DOT(ROW)                               \
	READ(PICKED);                              \
	FMUL(0, 16, 20);                           \
	FMUL(1, 17, 21);                           \
	FMUL(2, 18, 22);                           \
	FMUL(3, 19, 23);                           \
	PARTIAL_SUMS(V4, V5, V6, V7);              \
	PARTIAL_SUMS(V8, V9, V10, V11);            \
	PARTIAL_SUMS(V12, V13, V14, V15);          \
	FADD(20, 22, 20);                          \
	FADD(21, 23, 21);                          \
	VZIP1 V21.D2, V20.D2, V22.D2;              \
	VZIP2 V21.D2, V20.D2, V23.D2;              \
	FADD(22, 23, 20);                          \
	VEXT  $8, V20.B16, V20.B16, V21.B16;       \
	FADD(20, 21, 20);                          \
	ADD_LOW_PAIR(20, 20);                      \
	FMOVS (D_VALUES)(ENTRY<<2), F21;           \
	FADDS F21, F20;                            \
	FMOVS F20, (D_VALUES)(ENTRY<<2)

// dx[e] += w[x.Channel[e]] · dp[i], for each entry e of each vector ids[i]
TEXT ·dotsAsm(SB), NOSPLIT, $0-112
	MOVD dx_base+0(FP), D_VALUES
	MOVD x+24(FP), PICKED
	MOVD ids_base+32(FP), IDS
	MOVD ids_len+40(FP), VECTORS_LEFT
	MOVD dp_base+56(FP), DENSE
	MOVD w_base+80(FP), MATRIX
	OPEN
	CBZ  VECTORS_LEFT, empty
	EACH_ENTRY(WIDE, WIDE_SHIFT, LOAD, DOT, NOTHING, vector, entry, last)

empty:
	RET
